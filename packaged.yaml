# The settings of the packaged bundle. docs/training.md says how to make it:
#
#     machiyomi run LOGS --work data/packaged --params packaged.yaml --test TEST_LOGS

preset: full
seed: 0
origin: Four-player Phoenix-room games from tenhou.net, 2009 to 2024

# These models are carried over, with their records. Delete both lines to train them too.
base: agent/bundle.zip
keep: [danger, reader, baselines, scaling, blend, placement]

improve:
  rounds: 8
  games: 1000
  match_games: 1000
  proof_games: 400

coach_reference:
  games: 100
  bot_games: 24
