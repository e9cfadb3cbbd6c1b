"""The model card that travels in a bundle."""

from typing import Any

_TEXT = """\
# A machiyomi bundle

An opponent model, a policy, and call and riichi forests for four-player riichi mahjong
under Tenhou's rules. `manifest.json` holds the versions, checksums, settings and every figure.

## Data

{data}

| Part of the split | Games | Used for |
|---|---|---|
| opponents | {opponents:,} | the ensemble of MLPs, the LSTM and the baselines |
| blend | {blend:,} | the network that combines and calibrates those two |
| decisions | {decisions:,} | the forests{policy} |
| validation | {validation:,} | choosing when to stop |
| test | {test:,} | nothing but scoring |

## Method

Bagged MLPs, each trained on a bootstrap sample of games, correct a count of the wait shapes that
the unseen tiles allow. An LSTM reads the public actions and gives each seat's tenpai, waits, wait
shape and value. A small network blends them. The policy and the forests imitate the players.
Labels come from replaying the logs with all hands open.{values}

## Figures

{figures}

## Limits

- It describes the players of its data. Weaker players and bots wait and fold differently.
- Three-player mahjong and local yaku are not covered. Other red-five rules are approximated.
- The value of a deal-in leaves out ura dora, honba and sticks.
- {limit}

## Tenhou's terms

Tenhou forbids redistributing its logs, and this bundle holds none. It also forbids using them for
a product that competes with Tenhou, or for a service that does not involve playing there; for a
general mahjong application, ask its operator first. Bots may play on Tenhou only by his permission.
"""
_VALUED = {
    "policy": "",
    "values": """

The policy scores every legal move. Beside it, one network predicts how the hand ends after a move,
and another the final places from the scores. Together they give each move a value. These three
learn from the first three parts of the split.""",
    "limit": "Move values are estimates, and rougher for moves that the players seldom make.",
}
_IMITATING = {
    "policy": ", and the discard policy",
    "values": "",
    "limit": "The policy imitates; it does not look ahead.",
}


def model_card(manifest: dict[str, Any], held_out: bool, figures: str) -> str:
    about = _games(manifest["data"])
    if any(record["fine_tuned"] for record in manifest["training"].values()):
        about += " Networks started from an earlier bundle's weights, and so from its games too."
    if base := manifest.get("base"):
        about += (
            f"\n\nThese are another bundle's, unchanged: {', '.join(base['models'])}. "
            f"Its data: {_games(base['data'])}"
        )
    source = (
        "the test part of the split" if held_out else "other logs, given apart from those above"
    )
    design = _VALUED if manifest["feature_version"] >= 3 else _IMITATING
    figures = f"These are of {source}. {figures}"
    return _TEXT.format(data=about, figures=figures, **design, **manifest["data"]["split"])


def _games(data: dict[str, Any]) -> str:
    return f"{data['origin'] or 'Games that the trainer supplied'}: {data['games']:,} games."
