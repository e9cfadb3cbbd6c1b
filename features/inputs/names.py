"""The names of each model's inputs, and how a model that was trained on fewer is given its own.

To add an input, add an entry to the dictionary that holds the model's others. To change what one
means, give it a new name and keep the old entry, as earlier bundles still ask for it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from machiyomi.features.arrays import Array
from machiyomi.features.inputs import danger, moves, outcomes, standings, turns
from machiyomi.features.inputs.forests import FOREST_NAMES
from machiyomi.game.errors import MachiyomiError

InputNames: TypeAlias = Mapping[str, Sequence[str]]
"""For each array that a model takes, in order: the names of its columns or planes.

An array that is not made of named inputs, such as another model's output, has none.
"""

INPUT_NAMES: dict[str, InputNames] = {
    "danger": danger.NAMES,
    "reader": {**turns.NAMES, "state": ()},
    "blend": {**danger.NAMES, "members": (), "reading": ()},
    **{forest: {"inputs": names} for forest, names in FOREST_NAMES.items()},
    "moves": moves.input_names(),
    "outcomes": outcomes.input_names(),
    "placement": {"standings": standings.STANDINGS},
    "baselines": {"counts": ()},
}
"""What the present code computes."""


def named_axis(model: str, array: str) -> int:
    """The opponent model's planes have the 36 kinds last. Every other array has its names last."""
    return -2 if array == "planes" and model in ("danger", "reader", "blend") else -1


def selection(model: str, present: InputNames, trained: InputNames) -> Callable[..., list[Array]]:
    """A function from the `present` arrays to those of `trained`."""
    if list(trained) != list(present):
        raise MachiyomiError(
            f"{model} is said to take {list(trained)}, not {list(present)}; "
            "use the code that made it, or train it again"
        )
    picks = {}
    for place, (array, names) in enumerate(present.items()):
        if unknown := [name for name in trained[array] if name not in names]:
            raise MachiyomiError(
                f"{model} was trained on the input {unknown[0]!r}, which this machiyomi does not "
                "compute; use the code that made it, or train it again"
            )
        if tuple(trained[array]) != tuple(names):
            index = np.array([names.index(name) for name in trained[array]], np.intp)
            picks[place] = index, named_axis(model, array)

    def select(*arrays: Array) -> list[Array]:
        return [each.take(*picks[at]) if at in picks else each for at, each in enumerate(arrays)]

    return select
