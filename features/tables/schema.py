"""The Parquet tables. Each column carries its meaning, and docs/tables.md is checked against it."""

import pyarrow as pa

from machiyomi.game.hand import Shape

TABLES_VERSION = 2
"""Version 1 lacks only the columns that say so. Raise it when columns are added. They must be
nullable, as `extract` gives them to stored games whose logs are gone."""
OPPONENTS = ("right", "across", "left")
SHAPE_COLUMNS = tuple(shape.name.lower() for shape in Shape)

_SMALL, _STEP, _POINTS, _MASK, _FLAG = pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.bool_()
_TILES, _SCORES, _FLAGS = pa.list_(_SMALL), pa.list_(_POINTS), pa.list_(_FLAG)
_TEXTS = pa.list_(pa.string())


def _column(name: str, type_: pa.DataType, meaning: str, nullable: bool = False) -> pa.Field:
    return pa.field(name, type_, nullable, {"meaning": meaning})


def _since_2(name: str, type_: pa.DataType, meaning: str) -> pa.Field:
    """Tables of version 1 lack it, and are read with nulls there."""
    return _column(name, type_, meaning, nullable=True)


def _per_opponent(name: str, type_: pa.DataType, meaning: str) -> list[pa.Field]:
    return [_column(f"{side}_{name}", type_, meaning) for side in OPPONENTS]


def _table(*columns: pa.Field) -> pa.Schema:
    return pa.schema(columns, {"machiyomi.tables_version": str(TABLES_VERSION)})


_GAME = _column("game", pa.int64(), "A hash of the game's play, the same from any format")
_KEY = (_GAME, _column("hand", _STEP, "Which hand of the game, from 0"))
SITUATION = (
    _column("step", _STEP, "How many of the hand's `actions` the seat had seen"),
    _column("seat", _SMALL, "The deciding seat"),
    _column("turn", _SMALL, "Its discards so far"),
    _column("tiles_left", _SMALL, "Draws left in the wall"),
    _column("tiles", _TILES, "Its concealed tiles, the drawn one included, ascending"),
    _column("drawn", _SMALL, "The tile just drawn; -1 after a chi or pon, or out of turn"),
    _column("banned", _MASK, "Kinds that it may not discard straight after its call"),
    *_per_opponent("safe", _MASK, "Kinds on which that opponent is known to be furiten"),
)
_DECISION = (
    *_KEY,
    *SITUATION,
    _column("online", _FLAG, "False while the server plays for it; only XML logs tell"),
)

SCHEMAS: dict[str, pa.Schema] = {
    "games": _table(
        _GAME,
        _column("bucket", _SMALL, "0-99, a hash of the first deal; splits are ranges of it"),
        _column("source", pa.string(), "The file, and the member or row, that it was read from"),
        _column("names", _TEXTS, "Players by seat; empty if the log has none"),
        _column("winds", _SMALL, "1 for an East game, 2 for a South game"),
        _column("red_fives", _FLAG, "Played with red fives"),
        _column("open_tanyao", _FLAG, "All simples counts in an open hand"),
        _column("hands", _STEP, "Finished hands"),
        _column("final_scores", _SCORES, "By seat; null if the log is unfinished", nullable=True),
        _since_2("rules", pa.string(), "The rules followed, in the words of `--rules`"),
        _since_2("log_id", pa.string(), "Tenhou's log id or Mahjong Soul's uuid"),
        _since_2("date", pa.timestamp("ms"), "The start, in Japan's time; Tenhou gives the hour"),
        _since_2("room", pa.string(), "Such as `phoenix`, `expert`, `jade` or `throne`"),
        _since_2("dans", _TEXTS, "By seat, such as `3 kyu`, `7 dan` or `Master 2`"),
        _since_2(
            "ratings",
            pa.list_(pa.float64()),
            "By seat, Tenhou's rating or Mahjong Soul's points within the rank",
        ),
    ),
    "hands": _table(
        *_KEY,
        _column("round", _SMALL, "0-3 East, 4-7 South, 8-11 West"),
        _column("honba", _SMALL, "Repeat counters"),
        _column("sticks", _SMALL, "Riichi sticks on the table at the deal"),
        _column("dealer", _SMALL, "The dealer's seat"),
        _column("scores", _SCORES, "By seat, at the deal"),
        _column(
            "outcome", pa.string(), "`ron`, `tsumo`, `exhausted`, `chombo` or the name of an abort"
        ),
        _column("deltas", _SCORES, "Each seat's gain over the hand, riichi deposits included"),
        _column("riichi", _FLAGS, "By seat: discarded a riichi tile, even one that dealt in"),
        _column("opened", _FLAGS, "By seat: called a discard"),
    ),
    "wins": _table(
        *_KEY,
        _column("seat", _SMALL, "The winner"),
        _column("source", _SMALL, "The seat that dealt in; for a tsumo, the winner"),
        _column("tile", _SMALL, "The winning tile"),
        _column("han", _SMALL, "With every dora; 13 for each yakuman"),
        _column("fu", _STEP, "Rounded up; 0 for a yakuman"),
        _column("points", _POINTS, "The win's value, without honba and sticks"),
        _since_2("yaku", _TEXTS, "Their names, with `Dora`, `Aka Dora` and `Ura Dora` once each"),
    ),
    "actions": _table(
        *_KEY,
        _column("step", _STEP, "Its place in the hand; step 0 is the first dora indicator"),
        _column("seat", _SMALL, "Who acted; the dealer for an indicator"),
        _column("type", _SMALL, "0 discard, 1 chi, 2 pon, 3 daiminkan, 4 kakan, 5 ankan, 6 dora"),
        _column("tile", _SMALL, "The tile discarded, claimed, added or turned; an ankan's kind"),
        _column("turn", _SMALL, "The seat's discards before this; 0 for an indicator"),
        _column("tsumogiri", _FLAG, "A discard of the tile just drawn"),
        _column("riichi", _FLAG, "The discard that declared riichi"),
        _column("low", _SMALL, "The meld's lowest kind; otherwise the kind of `tile`"),
        _column("red", _FLAG, "The meld holds a red five"),
    ),
    "discards": _table(
        *_DECISION,
        _column("river", _TILES, "Its discards so far, those called away too"),
        *_per_opponent("river", _TILES, "That opponent's discards so far"),
        _column("forced", _FLAG, "It was already in riichi"),
        _column("tile", _SMALL, "Choice: the tile discarded"),
        _column("tsumogiri", _FLAG, "Choice: it was the tile just drawn"),
        _column("riichi", _FLAG, "Choice: it declared riichi"),
        _column("shanten", _SMALL, "Label: its own shanten after the discard"),
        _column("waits", _MASK, "Label: its own waits after the discard"),
        _column("points", _SCORES, "Label: what a ron on each of them pays, as below"),
        *(_column(shape, _MASK, "Label: those of them with this shape") for shape in SHAPE_COLUMNS),
        *_per_opponent("riichi", _FLAG, "That opponent has declared riichi"),
        *_per_opponent("open", _FLAG, "That opponent has called a discard"),
        *_per_opponent("tenpai", _FLAG, "Label: tenpai by shape"),
        *_per_opponent("waits", _MASK, "Label: the kinds that complete its shape"),
        *_per_opponent("furiten", _FLAG, "Label: furiten, of any of the three kinds"),
        *_per_opponent("ron", _MASK, "Label: the waits it could ron now: a yaku, and no furiten"),
        *_per_opponent(
            "points",
            _SCORES,
            "Label: a ron's value on each wait, by ascending kind; 0 without a yaku. "
            "No ura dora, honba or sticks, and the tile is taken to be plain",
        ),
    ),
    "calls": _table(
        *_DECISION,
        _column("tile", _SMALL, "The discard on offer; for a kan on its own turn, the kind"),
        _column("source", _SMALL, "The discarder; for a kan on its own turn, the seat"),
        _column(
            "options",
            _SMALL,
            "A bit for each legal call: 0-2 chi with the tile as the low, middle or high one, "
            "3 pon, 4 daiminkan, 5 kakan, 6 ankan",
        ),
        _column("choice", _SMALL, "Choice: the bit number of the call made; -1 for none"),
        _column("preempted", _FLAG, "A win, an abort or another call came first: choice unknown"),
    ),
    "riichi": _table(
        *_DECISION,
        _column("declared", _FLAG, "Choice: it declared riichi"),
        _column("preempted", _FLAG, "It won, made a kan or aborted instead of discarding"),
    ),
}


def upgraded(table: pa.Table, name: str) -> pa.Table:
    """A table of any version in the present schema. The columns that it lacks are null."""
    schema = SCHEMAS[name]
    columns = [
        table[field.name] if field.name in table.column_names else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)
