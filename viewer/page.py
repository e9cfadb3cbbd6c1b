"""Assembles the page from the files beside this one."""

import base64
import gzip
import json
from importlib.resources import files
from string import Template

from machiyomi.analysis.decisions import Json

_SCRIPTS = (
    *("dom", "position", "table", "result", "opponents", "hand"),
    *("decision", "course", "panels", "live", "app"),
)


def render_page(review: Json | None) -> str:
    """One page that needs nothing else. With no review, it asks its server for a live one."""
    # Packed, a review is a fifth of the size, and no name in it can be taken for markup.
    packed = gzip.compress(to_json(review).encode(), 6, mtime=0) if review else b""
    return Template(read_part("page.html")).substitute(
        style=read_part("page.css") + read_part("narrow.css"),
        tiles=read_part("templates/tiles.svg"),
        script="\n".join(read_part(f"{name}.js") for name in _SCRIPTS),
        review=base64.b64encode(packed).decode(),
    )


def to_json(review: Json) -> str:
    return json.dumps(review, separators=(",", ":"), allow_nan=False, check_circular=False)


def read_part(name: str) -> str:
    return files("machiyomi.viewer").joinpath(name).read_text(encoding="utf-8")
