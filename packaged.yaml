# The settings of the packaged bundle. docs/training.md says how to make it:
#
#     machiyomi run LOGS --work data/packaged --params packaged.yaml --from agent/bundle.zip --test TEST_LOGS

preset: full
seed: 2
origin: Four-player Phoenix-room games from tenhou.net, 2009 to 2024
split: {blend: 6, decisions: 10}

# These are carried over, with their records. Delete both lines to train them too.
base: agent/bundle.zip
keep: [baselines, scaling, placement]

# These four go on from trained weights. Without --from, delete their lines.
danger: {epochs: 3, share: 0.1, learning_rate: 0.0006, patience: 12}
reader: {epochs: 1, share: 0.8, batch: 192, learning_rate: 0.002, patience: 12}
blend: {epochs: 2, share: 0.5, learning_rate: 0.001, patience: 12}
moves: {share: 0.55, batch: 2048, learning_rate: 0.0015}

forests: {max_rows: 200000}
outcomes: {share: 0.35}

improve: {from_scratch: true, rounds: 1, games: 480, match_games: 10, proof_games: 300}

coach_reference: {games: 60, bot_games: 12}
