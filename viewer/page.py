"""The page of a review, and of the live view, as one file that needs nothing else."""

import base64
import gzip
import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from machiyomi.common.translation import Language, translator
from machiyomi.viewer.templating import STATIC, render

if TYPE_CHECKING:
    from machiyomi.analysis.schema import Review

_IMPORT = re.compile(r'(?<= from ")\.[^"]+')


class Link(NamedTuple):
    """The page adds `hand`, `step` and `seat` of the position in view to the address's query."""

    label: str
    address: str
    decisions_only: bool = False


def render_page(
    review: "Review | None",
    *,
    practice: bool = False,
    language: Language | None = None,
    home: str | None = None,
    links: Sequence[Link] = (),
) -> str:
    """With no review, the page asks its server for a live one. With no language, it has all."""
    languages = [language] if language else list(Language)
    # Packed, a review is a fifth of the size, and no name in it can be taken for markup.
    packed = gzip.compress(to_json(review).encode(), 6, mtime=0) if review else b""
    return render(
        "review.html",
        modules=_modules(),
        bodies={each: Markup(render("review_body.html", each, home=home)) for each in languages},
        catalogues={each: translator(each, "viewer").messages for each in languages},
        settings={"practice": practice, "links": [link._asdict() for link in links]},
        packed=base64.b64encode(packed).decode(),
    )


def to_json(review: Mapping[str, object]) -> str:
    return json.dumps(review, separators=(",", ":"), allow_nan=False, check_circular=False)


@cache
def _modules() -> dict[str, str]:
    """The import map: each script as a data URL, from which no relative import would resolve."""
    addresses: dict[str, str] = {}
    wanted = ["review/main.js"]
    for name in wanted:
        source = (STATIC / name).read_text(encoding="utf-8")
        for relative in _IMPORT.findall(source):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            source = source.replace(f' from "{relative}"', f' from "{imported}"')
            if imported not in wanted:
                wanted.append(imported)
        addresses[name] = (
            f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
        )
    return addresses


def read_part(name: str) -> str:
    return files("machiyomi.viewer").joinpath(name).read_text(encoding="utf-8")
