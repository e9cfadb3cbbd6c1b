# `dvc repro` reruns the stages that a change touches. Settings are in params.yaml.
stages:
  # Frozen, so that Tenhou is asked only by `dvc unfreeze crawl && dvc repro crawl`.
  crawl:
    frozen: true
    cmd: machiyomi crawl --store data/logs.db --length south --limit 2000
    always_changed: true

  simulate:
    cmd: machiyomi simulate --out data/simulated
    deps: [arena/simulate.py]
    outs: [data/simulated]

  extract:
    cmd: machiyomi extract "${logs}" --out data/work/tables
    deps: ["${logs}", features/tables/schema.py, features/inputs/version.py]
    outs:
      - data/work/tables: {persist: true, cache: false}

  # `python -m machiyomi.pipeline.dvc_stages` writes the stages from here...
  danger:
    cmd: machiyomi train --work data/work --params params.yaml --only danger
    params: [preset, seed, split, danger]
    deps:
      - data/work/tables
      - models/settings.py
      - agent/opponents.py
      - features/arrays.py
      - features/facts.py
      - features/inputs/danger.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/public.py
      - models/examples.py
      - models/networks/danger.py
      - models/networks/ensemble.py
      - models/networks/shapes.py
      - models/networks/upgrades.py
      - models/recipes/danger.py
      - models/training/bootstrap.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/danger/model.pt, data/work/models/danger/record.json]

  reader:
    cmd: machiyomi train --work data/work --params params.yaml --only reader
    params: [preset, seed, split, reader]
    deps:
      - data/work/tables
      - models/settings.py
      - agent/opponents.py
      - features/arrays.py
      - features/facts.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/public.py
      - features/inputs/turns.py
      - models/examples.py
      - models/networks/reader.py
      - models/recipes/reader.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/reader/model.pt, data/work/models/reader/record.json]

  baselines:
    cmd: machiyomi train --work data/work --params params.yaml --only baselines
    params: [preset, seed, split, baselines]
    deps:
      - data/work/tables
      - models/settings.py
      - features/arrays.py
      - features/facts.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/public.py
      - models/evaluation/baselines.py
      - models/examples.py
      - models/networks/counts.py
      - models/networks/ensemble.py
      - models/recipes/baselines.py
      - models/training/bootstrap.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/baselines/model.pt, data/work/models/baselines/record.json]

  scaling:
    cmd: machiyomi train --work data/work --params params.yaml --only scaling
    params: [preset, seed, split, danger]
    deps:
      - data/work/tables
      - models/settings.py
      - agent/opponents.py
      - features/arrays.py
      - features/facts.py
      - features/inputs/danger.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/public.py
      - models/examples.py
      - models/networks/danger.py
      - models/networks/ensemble.py
      - models/networks/shapes.py
      - models/networks/upgrades.py
      - models/recipes/danger.py
      - models/recipes/scaling.py
      - models/training/bootstrap.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/scaling/model.pt, data/work/models/scaling/record.json]

  blend:
    cmd: machiyomi train --work data/work --params params.yaml --only blend
    params: [preset, seed, split, blend]
    deps:
      - data/work/tables
      - data/work/models/danger/model.pt
      - data/work/models/reader/model.pt
      - models/settings.py
      - agent/opponents.py
      - features/arrays.py
      - features/facts.py
      - features/inputs/danger.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/public.py
      - models/examples.py
      - models/networks/blend.py
      - models/networks/ensemble.py
      - models/networks/shapes.py
      - models/networks/upgrades.py
      - models/recipes/blend.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/blend/model.pt, data/work/models/blend/record.json]

  forests:
    cmd: machiyomi train --work data/work --params params.yaml --only forests
    params: [preset, seed, split, forests]
    deps:
      - data/work/tables
      - data/work/models/danger/model.pt
      - data/work/models/reader/model.pt
      - data/work/models/blend/model.pt
      - models/settings.py
      - agent/opponents.py
      - features/arrays.py
      - features/endings.py
      - features/facts.py
      - features/inputs/candidates.py
      - features/inputs/choices.py
      - features/inputs/context.py
      - features/inputs/discards.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/prospects.py
      - features/inputs/public.py
      - features/inputs/risks.py
      - game/shanten.py
      - game/scoring/yaku.py
      - models/choices.py
      - models/decisions.py
      - models/examples.py
      - models/recipes/forests.py
    outs: [data/work/models/forests/forests.pickle, data/work/models/forests/record.json]

  moves:
    cmd: machiyomi train --work data/work --params params.yaml --only moves
    params: [preset, seed, split, moves]
    deps:
      - data/work/tables
      - data/work/models/reader/model.pt
      - models/settings.py
      - agent/move_model.py
      - agent/opponents.py
      - features/arrays.py
      - features/endings.py
      - features/facts.py
      - features/inputs/candidates.py
      - features/inputs/context.py
      - features/inputs/discards.py
      - features/inputs/habits.py
      - features/inputs/history.py
      - features/inputs/moves.py
      - features/inputs/positions.py
      - features/inputs/prospects.py
      - features/inputs/public.py
      - features/inputs/risks.py
      - game/shanten.py
      - game/scoring/yaku.py
      - models/decisions.py
      - models/examples.py
      - models/networks/moves.py
      - models/recipes/moves.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/moves/model.pt, data/work/models/moves/record.json]

  placement:
    cmd: machiyomi train --work data/work --params params.yaml --only placement
    params: [preset, seed, split, placement]
    deps:
      - data/work/tables
      - models/settings.py
      - features/arrays.py
      - features/endings.py
      - features/facts.py
      - features/inputs/candidates.py
      - features/inputs/history.py
      - features/inputs/positions.py
      - features/inputs/prospects.py
      - features/inputs/public.py
      - features/inputs/standings.py
      - game/shanten.py
      - game/scoring/yaku.py
      - models/decisions.py
      - models/examples.py
      - models/networks/placement.py
      - models/recipes/placement.py
      - models/training/optimiser.py
      - models/training/trainer.py
    outs: [data/work/models/placement/model.pt, data/work/models/placement/record.json]
  # ...to here.

  export:
    cmd: machiyomi export --work data/work
    deps: [data/work/models, models/export]
    outs: [data/work/bundle.zip]

  evaluate:
    cmd: machiyomi evaluate --work data/work
    deps:
      - data/work/bundle.zip
      - data/work/tables
      - models/evaluation
      - pipeline/charts.py
      - pipeline/templates
      - pipeline/report.py
    metrics:
      - data/work/metrics.json: {cache: false}
    outs: [data/work/report.html]

  improve:
    cmd: >-
      machiyomi improve --work data/work --seed ${seed} --rounds ${improve.rounds}
      --games ${improve.games} --match-games ${improve.match_games} --proof-games ${improve.proof_games}
    deps: [data/work/bundle.zip, agent/costs.py, arena/selfplay, pipeline/improve]
    outs:
      - data/work/improved: {cache: false}
