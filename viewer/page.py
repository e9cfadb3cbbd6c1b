"""The page of a review, and of the live view, as one file that needs nothing else."""

import base64
import gzip
import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from markupsafe import Markup

from machiyomi.analysis.coach.report import read_reference
from machiyomi.analysis.schema import Review
from machiyomi.analysis.wording import word
from machiyomi.common.translation import Language
from machiyomi.viewer.templating import STATIC, render, script_messages

_IMPORT = re.compile(r'(?<= from ")\.[^"]+')


class Link(NamedTuple):
    """The page adds `hand`, `step` and `seat` of the position in view to the address's query."""

    label: str
    address: str
    decisions_only: bool = False


def render_page(
    review: Review | None,
    *,
    practice: bool = False,
    language: Language | None = None,
    home: str | None = None,
    links: Sequence[Link] = (),
) -> str:
    """With no review, the page asks its server for a live one. With no language, it has all."""
    languages = [language] if language else list(Language)
    # Packed, a review is a fifth of the size, and no name in it can be taken for markup.
    packed = gzip.compress(page_json(review, languages).encode(), 6, mtime=0) if review else b""
    return render(
        "review.html",
        modules=_modules(),
        bodies={each: Markup(render("review_body.html", each, home=home)) for each in languages},
        catalogues={each: script_messages(each) for each in languages},
        settings={
            "practice": practice,
            "links": [link._asdict() for link in links],
            "ratings": _usual_ratings(),
        },
        packed=base64.b64encode(packed).decode(),
    )


def page_json(review: Review, languages: Sequence[Language] = tuple(Language)) -> str:
    """The review and `reasons`, which has the translations of each English one."""
    readings = (r for hand in review["hands"] for step in hand["steps"] for r in step["readings"])
    decisions = (each["decision"] for each in readings if each and "decision" in each)
    whys = {c["reason"]: c["why"] for d in decisions for c in d["candidates"] if "why" in c}
    others = [each for each in languages if each != Language.ENGLISH]
    reasons = {text: {each: word(why, each) for each in others} for text, why in whys.items()}
    return to_json({**review, "reasons": reasons if others else {}})


def to_json(review: Mapping[str, object]) -> str:
    return json.dumps(review, separators=(",", ":"), allow_nan=False, check_circular=False)


@cache
def _usual_ratings() -> dict[str, float | None]:
    reference = read_reference()
    bots = {level: figures["rating"] for level, figures in reference["bots"].items()}
    return {"phoenix": reference["south"]["rating"], **bots}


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
        encoded = base64.b64encode(source.encode()).decode()
        addresses[name] = f"data:text/javascript;base64,{encoded}"
    return addresses
