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
      - features
      - game
      - models/examples.py
      - models/networks/danger.py
      - models/networks/ensemble.py
      - models/networks/player.py
      - models/networks/shapes.py
      - models/recipe.py
      - models/recipes/danger.py
      - models/training/bootstrap.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/danger/model.pt: {persist: true}
      - data/work/models/danger/record.json: {persist: true}

  reader:
    cmd: machiyomi train --work data/work --params params.yaml --only reader
    params: [preset, seed, split, reader]
    deps:
      - data/work/tables
      - models/settings.py
      - agent/opponents.py
      - features
      - game
      - models/examples.py
      - models/networks/reader.py
      - models/recipe.py
      - models/recipes/reader.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/reader/model.pt: {persist: true}
      - data/work/models/reader/record.json: {persist: true}

  baselines:
    cmd: machiyomi train --work data/work --params params.yaml --only baselines
    params: [preset, seed, split, baselines]
    deps:
      - data/work/tables
      - models/settings.py
      - features
      - game
      - models/evaluation/baselines.py
      - models/examples.py
      - models/networks/counts.py
      - models/networks/ensemble.py
      - models/recipe.py
      - models/recipes/baselines.py
      - models/training/bootstrap.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/baselines/model.pt: {persist: true}
      - data/work/models/baselines/record.json: {persist: true}

  scaling:
    cmd: machiyomi train --work data/work --params params.yaml --only scaling
    params: [preset, seed, split, danger]
    deps:
      - data/work/tables
      - models/settings.py
      - agent/opponents.py
      - features
      - game
      - models/examples.py
      - models/networks/danger.py
      - models/networks/ensemble.py
      - models/networks/player.py
      - models/networks/shapes.py
      - models/recipe.py
      - models/recipes/danger.py
      - models/recipes/scaling.py
      - models/training/bootstrap.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/scaling/model.pt: {persist: true}
      - data/work/models/scaling/record.json: {persist: true}

  blend:
    cmd: machiyomi train --work data/work --params params.yaml --only blend
    params: [preset, seed, split, blend]
    deps:
      - data/work/tables
      - data/work/models/danger/model.pt
      - data/work/models/reader/model.pt
      - models/settings.py
      - agent/opponents.py
      - features
      - game
      - models/examples.py
      - models/networks/blend.py
      - models/networks/player.py
      - models/recipe.py
      - models/recipes/blend.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/blend/model.pt: {persist: true}
      - data/work/models/blend/record.json: {persist: true}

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
      - features
      - game
      - models/decisions.py
      - models/examples.py
      - models/recipe.py
      - models/recipes/forests.py
    outs:
      - data/work/models/forests/forests.pickle: {persist: true}
      - data/work/models/forests/record.json: {persist: true}

  moves:
    cmd: machiyomi train --work data/work --params params.yaml --only moves
    params: [preset, seed, split, moves]
    deps:
      - data/work/tables
      - data/work/models/reader/model.pt
      - models/settings.py
      - agent/opponents.py
      - features
      - game
      - models/decisions.py
      - models/examples.py
      - models/networks/moves.py
      - models/networks/player.py
      - models/recipe.py
      - models/recipes/moves.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/moves/model.pt: {persist: true}
      - data/work/models/moves/record.json: {persist: true}

  outcomes:
    cmd: machiyomi train --work data/work --params params.yaml --only outcomes
    params: [preset, seed, split, outcomes]
    deps:
      - data/work/tables
      - data/work/models/reader/model.pt
      - data/work/models/moves/model.pt
      - models/settings.py
      - agent/interface.py
      - agent/listing.py
      - agent/lockstep.py
      - agent/opponents.py
      - agent/policy.py
      - agent/reading.py
      - features
      - game
      - models/decisions.py
      - models/examples.py
      - models/exploration.py
      - models/networks/moves.py
      - models/networks/outcomes.py
      - models/recipe.py
      - models/recipes/outcomes.py
      - models/temporal_difference.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/outcomes/model.pt: {persist: true}
      - data/work/models/outcomes/record.json: {persist: true}

  placement:
    cmd: machiyomi train --work data/work --params params.yaml --only placement
    params: [preset, seed, split, placement]
    deps:
      - data/work/tables
      - models/settings.py
      - features
      - game
      - models/decisions.py
      - models/examples.py
      - models/networks/placement.py
      - models/recipe.py
      - models/recipes/placement.py
      - models/training/corpus.py
      - models/training/loader.py
      - models/training/optimiser.py
      - models/training/trainer.py
      - models/training/validation.py
    outs:
      - data/work/models/placement/model.pt: {persist: true}
      - data/work/models/placement/record.json: {persist: true}

  mixture:
    cmd: machiyomi train --work data/work --params params.yaml --only mixture
    params: [preset, seed, split, mixture]
    deps:
      - data/work/tables
      - data/work/models/danger/model.pt
      - data/work/models/reader/model.pt
      - data/work/models/blend/model.pt
      - data/work/models/forests/forests.pickle
      - data/work/models/moves/model.pt
      - data/work/models/outcomes/model.pt
      - data/work/models/placement/model.pt
      - models/settings.py
      - agent/costs.py
      - agent/forecast.py
      - agent/mixture.py
      - agent/objective.py
      - agent/opponents.py
      - agent/placement.py
      - agent/policy.py
      - agent/reading.py
      - agent/stakes.py
      - agent/valuation.py
      - features
      - game
      - models/decisions.py
      - models/examples.py
      - models/recipe.py
      - models/recipes/forests.py
      - models/recipes/mixture.py
    outs:
      - data/work/models/mixture/model.pt: {persist: true}
      - data/work/models/mixture/record.json: {persist: true}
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
