# Settings for `dvc repro`, and for `machiyomi run --params params.yaml`. docs/training.md lists
# them all. Those written out here are the same in both presets.

# For DVC only, as `run` takes LOGS: a folder, archive or database. The crawl stage fills data/logs.db.
logs: data/simulated
preset: quick  # or full
seed: 0

split: {}
danger:
  members: 5
  learning_rate: 0.004
reader:
  learning_rate: 0.003
baselines:
  learning_rate: 0.001
blend:
  learning_rate: 0.003
forests:
  max_features: 0.3
moves:
  epochs: 1
outcomes:
  td_lambda: 0.6
mixture: {}
placement:
  learning_rate: 0.003

# The options of `machiyomi improve`, which is then a stage. These are enough to try it, not to gain.
improve:
  rounds: 1
  games: 20
  match_games: 20
  proof_games: 10
