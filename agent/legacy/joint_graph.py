"""The policy in a graph of feature version 3, which also holds an outcome network."""

from collections.abc import Callable

import numpy as np

from machiyomi.features.arrays import Array, group_starts
from machiyomi.features.inputs.moves import MoveInputs, input_names

_UNSCORED = -30


def policy_of(graph: Callable[..., list[Array]]) -> Callable[..., list[Array]]:
    """After a chi or a pon, it learned only the discards that keep the hand's speed."""
    columns = [input_names()["move"].index(name) for name in ("chi", "pon")]

    def policy(*arrays: Array) -> list[Array]:
        inputs = MoveInputs(*arrays)
        chi, pon = inputs.move[:, columns].T > 0
        starts = group_starts(3 * inputs.decision + chi + 2 * pon)
        shanten, sizes = inputs.after[:, 0], np.diff(starts, append=len(chi))
        is_fastest = shanten == np.minimum.reduceat(shanten, starts).repeat(sizes)
        is_shown = is_fastest | ~(chi | pon)
        # The others are scored as one more decision, so that the rows keep their number.
        facts, planes = (np.concatenate([x, x[[0] * 4]]) for x in (inputs.facts, inputs.planes))
        decision = np.where(is_shown, inputs.decision, len(inputs.facts))
        outputs = graph(*inputs._replace(facts=facts, planes=planes, decision=decision))
        return [np.where(is_shown, logits, _UNSCORED) for logits in outputs[:2]]

    return policy
