from typing import Annotated, Any

import typer

from machiyomi.cli.options import BundleOption, ObjectiveOption, RulesOption


def _option(help: str, metavar: str, *names: str, default: str | bool = True) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=default)


def advise(
    hand: Annotated[
        list[str],
        typer.Argument(
            metavar="HAND",
            help='The concealed tiles, as in "234m 567p 22p 345s 78s C": 14, or 13 with '
            "--offered, less three a meld. Honours are 1z to 7z or ESWNPFC, red fives 0p or 5pr.",
        ),
    ],
    dora: Annotated[
        list[str] | None, _option("The dora itself; several after kans.", "TILES")
    ] = None,
    indicator: Annotated[list[str] | None, _option("Or else its indicator.", "TILES")] = None,
    turn: Annotated[
        int | None, _option("Your turn, 1 to 18.", "N", default="as the rivers show, or else 6")
    ] = None,
    seat: Annotated[str, _option("Your seat wind; E deals.", "E|S|W|N")] = "S",
    round_: Annotated[str, _option("E1 to W4; with honba, S4-1.", "ROUND", "--round")] = "E1",
    scores: Annotated[
        str | None,
        _option("As they stand now, the dealer's first.", "E,S,W,N", default="25000 each"),
    ] = None,
    sticks: Annotated[int, typer.Option(min=0, max=99, help="Left from earlier hands.")] = 0,
    meld: Annotated[
        list[str] | None,
        _option("A chi, pon or open kan: 555p is yours, right:555p another's.", "[SEAT:]TILES"),
    ] = None,
    ankan: Annotated[list[str] | None, _option("A closed kan.", "[SEAT:]TILE")] = None,
    river: Annotated[
        list[str] | None,
        _option(
            'Discards in order, without the one offered: "left:1m 9p E". SEAT is right, across, '
            "left or a wind; without it they are yours. After a tile, ' marks tsumogiri and ^ "
            "that it was called.",
            "[SEAT:]TILES",
        ),
    ] = None,
    riichi: Annotated[
        list[str] | None,
        _option("A seat in riichi, declared on tile N of its river or else the last.", "SEAT[:N]"),
    ] = None,
    offered: Annotated[
        str | None, _option("Another seat's discard, to call, win on or pass.", "TILE")
    ] = None,
    source: Annotated[str, _option("Whose discard it is.", "SEAT", "--from")] = "left",
    drawn: Annotated[
        str | None, _option("Which of the hand's tiles was drawn, for a tsumo's value.", "TILE")
    ] = None,
    rules: RulesOption = None,
    objective: ObjectiveOption = None,
    bundle: BundleOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Answer a what-would-you-discard problem: what each move is worth, and why."""
    from machiyomi.analysis.advise import answer
    from machiyomi.analysis.analyst import make_model
    from machiyomi.game.problems.problem import pose
    from machiyomi.game.rules import TENHOU
    from machiyomi.viewer.advice import answer_json, answer_text

    problem = pose(
        " ".join(hand),
        melds=meld or (),
        ankans=ankan or (),
        dora=" ".join(dora or ()),
        indicators=" ".join(indicator or ()),
        seat=seat,
        round=round_,
        sticks=sticks,
        scores=scores,
        turn=turn,
        drawn=drawn,
        offered=offered,
        source=source,
        rivers=river or (),
        riichi=riichi or (),
        rules=TENHOU.changed(rules),
    )
    answered = answer(problem, make_model(bundle, objective=objective))
    print(answer_json(answered, problem) if as_json else answer_text(answered))
