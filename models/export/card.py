"""The model card that travels in a bundle. All that varies in it comes from the manifest."""

from collections.abc import Iterator, Mapping

from machiyomi.models.records import Data, Record

_TEXT = """\
# A machiyomi bundle

Models that read opponents and choose moves in four-player riichi mahjong under Tenhou's rules.
`manifest.json` holds the versions, checksums, settings, learning curves and every figure.

## Models

Labels come from replaying the logs with all hands open. A model is given only what its seat knew.

{models}

## Data

Games are divided by a hash of their first deal. Validation games decide when training stops, and
test games are only scored.

| Collection | Origin | Games | Validation | Test |
|---|---|---|---|---|
{collections}

## Training

| Model | Collection | Seed | Settings |
|---|---|---|---|
{stages}

## Figures

These are of {scored}. {figures}

## Limits

- It describes the players of its data. Weaker players and bots wait and fold differently.
- Three-player mahjong and local yaku are not covered. Other red-five rules are approximated.
- The value of a deal-in leaves out ura dora, honba and sticks.
- Move values are estimates, and rougher for moves that the players seldom make.

## Tenhou's terms

Tenhou forbids redistributing its logs, and this bundle holds none. It also forbids using them for
a product that competes with Tenhou, or for a service that does not involve playing there; for a
general mahjong application, ask its operator first. Bots may play on Tenhou only by his permission.
"""
_MODELS = {
    "danger": "Bagged MLPs that correct a count of the wait shapes that the unseen tiles allow.",
    "reader": "An LSTM that reads each seat's tenpai, waits and value from the public actions.",
    "blend": "A small network that joins and calibrates those two, on games that they never saw.",
    "forests": "Random forests that imitate the players' calls and riichi.",
    "policy": "A network that imitates the players' discards.",
    "moves": "A network that imitates the players, in every kind of move.",
    "outcomes": "A network that predicts how the hand ends, from people's games and self-play.",
    "placement": "A network that predicts the final places from the scores.",
    "mixture": "A few numbers, fitted on the validation games, that weigh each forest's opinion.",
    "baselines": "Tables and simple MLPs, which do not play, to compare the others with.",
}


def model_card(training: Mapping[str, Record], held_out: bool, figures: str) -> str:
    stages = [
        stage for name in training if name != "scaling" for stage in _stages(name, training[name])
    ]
    collections: list[Data] = []
    for _, record in stages:
        if record["data"] not in collections:
            collections.append(record["data"])
    return _TEXT.format(
        models="\n".join(f"- `{name}`: {_MODELS[name]}" for name in _MODELS if name in training),
        collections="\n".join(_collection(*each) for each in enumerate(collections, 1)),
        stages="\n".join(
            _row(label, collections.index(each["data"]) + 1, each["seed"], _settings(each))
            for label, each in stages
        ),
        scored="the test games" if held_out else "other logs, given apart from those above",
        figures=figures,
    )


def _stages(label: str, record: Record) -> Iterator[tuple[str, Record]]:
    """The latest first."""
    is_untold = record["fine_tuned"] and "earlier" not in record
    yield label + ", from weights whose training is not recorded" * is_untold, record
    if "earlier" in record:
        yield from _stages(f"{label.partition(',')[0]}, before that", record["earlier"])


def _collection(number: int, data: Data) -> str:
    counts = data["games"], data["split"]["validation"], data["split"]["test"]
    return _row(number, data.get("origin") or "Not stated", *(f"{each:,}" for each in counts))


def _settings(record: Record) -> str:
    used = {"precision": record["precision"]} if "precision" in record else {}
    return ", ".join(f"{key} {value}" for key, value in (record["settings"] | used).items())


def _row(*cells: object) -> str:
    texts = (" ".join(str(each).split()).replace("|", r"\|") for each in cells)
    return f"| {' | '.join(texts)} |"
