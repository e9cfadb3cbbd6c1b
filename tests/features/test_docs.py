"""docs/tables.md says what the schemas say, and its example runs."""

import re
from pathlib import Path

import pyarrow as pa
from golden.probes import FILES

from machiyomi.features.tables.decisions import scan_decisions
from machiyomi.features.tables.schema import SCHEMAS, TABLES_VERSION
from support.games import simulated_games
from support.inputs import shard_of

PAGE = Path(__file__).parents[2] / "docs/tables.md"
DECISIONS = ("discards", "calls", "riichi")


def described(schema):
    """A line for each column; the three opponents' columns share one."""
    lines = []
    for field in schema:
        name = re.sub("^(right|across|left)_", "SIDE_", field.name)
        is_list = pa.types.is_list(field.type)
        type_ = f"list of {field.type.value_type}" if is_list else field.type
        lines.append(f"| `{name}` | {type_} | {field.metadata[b'meaning'].decode()} |")
    return list(dict.fromkeys(lines))


def expected_sections():
    tables = {name: described(schema) for name, schema in SCHEMAS.items()}
    keys = tables["hands"][:2]
    decision = [line for line in tables["riichi"] if all(line in tables[n] for n in DECISIONS)]
    sections = {"Keys": keys, "Decisions": [line for line in decision if line not in keys]}
    for name, lines in tables.items():
        shared = decision if name in DECISIONS else keys
        sections[f"`{name}`"] = [line for line in lines if line not in shared]
    return sections


def test_every_column_is_documented_with_its_type_and_meaning():
    text = PAGE.read_text(encoding="utf-8")
    sections = dict(re.findall(r"(?ms)^### (.+?)\n(.*?)(?=^##|\Z)", text))
    found = {title: re.findall(r"(?m)^\| `.*", body) for title, body in sections.items()}
    assert found == expected_sections()
    assert f"version {TABLES_VERSION}." in text


def test_the_example_runs(tmp_path, monkeypatch):
    shard_of(simulated_games(2), tmp_path / "data/tables")
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8"))
    exec(code, names := {})
    assert 0 < names["facing"]["dealt_in"].mean() < 0.5
    assert names["facing"]["right_waits"].ne("").all()


def test_every_column_that_the_view_adds_is_documented():
    text = PAGE.read_text(encoding="utf-8").partition("## Encodings")[0]
    for table in DECISIONS:
        added = set(scan_decisions(FILES / "tables", table).schema.names) - {*SCHEMAS[table].names}
        assert {re.sub("^(right|across|left)_", "SIDE_", name) for name in added} <= set(
            re.findall(r"`(\w+)`", text)
        )
