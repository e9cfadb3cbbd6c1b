"""Every message in the source has its translations, and the catalogues have nothing else."""

from functools import cache
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import escape, read_po

from machiyomi.common.translation import Language, Translator, preferred_language

ROOT = Path(__file__).parents[2]
# A file belongs to the first domain that has a start of its path.
DOMAINS = {
    "play": (
        "app/play",
        "app/position",
        "app/static/play",
        "app/static/position",
        "app/templates/play",
        "app/templates/position",
        "game/problems",
    ),
    "app": ("app/",),
    "coach": (
        "viewer/coach",
        "viewer/compare",
        "viewer/cards",
        "viewer/templates/coach",
        "viewer/templates/compare",
        "viewer/templates/cards",
    ),
    "viewer": ("viewer/",),
    "analysis": ("analysis/",),
}
METHODS = {".py": "python", ".js": "javascript", ".html": "jinja2.ext:babel_extract"}
KEYWORDS = {"_": None, "N_": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}
OPTIONS = {"silent": "false", "parse_template_string": True, "jsx": False}


@cache
def messages_of(domain):
    """As (context, message), where a message with a plural is a pair."""
    found = {}
    for folder in ("analysis", "app", "game/problems", "viewer"):
        for path in sorted((ROOT / folder).rglob("*")):
            name = path.relative_to(ROOT).as_posix()
            owner = next(each for each, starts in DOMAINS.items() if name.startswith(starts))
            if owner == domain and path.suffix in METHODS:
                for _, message, _, context in extract_from_file(
                    METHODS[path.suffix], path, KEYWORDS, options=OPTIONS
                ):
                    found[context, message] = name
    return found


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def blank_entry(context, message):
    lines = [f"msgctxt {escape(context)}"] if context else []
    if isinstance(message, str):
        lines += [f"msgid {escape(message)}", 'msgstr ""']
    else:
        lines += [
            f"msgid {escape(message[0])}",
            f"msgid_plural {escape(message[1])}",
            'msgstr[0] ""',
        ]
    return "\n".join(lines)


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("language", [Language.JAPANESE, Language.CHINESE])
def test_a_catalogue_has_just_the_messages_of_its_source(language, domain):
    with (ROOT / "common/locale" / language / f"{domain}.po").open("rb") as file:
        entries = [each for each in read_po(file, abort_invalid=True) if each.id]
    translated = {
        (each.context, each.id): each.string[0] if each.pluralizable else each.string
        for each in entries
        if not each.fuzzy
    }
    wanted = messages_of(domain)

    if missing := [blank_entry(*key) for key in wanted if not translated.get(key)]:
        pytest.fail(f"{language}/{domain}.po lacks:\n\n" + "\n\n".join(missing), pytrace=False)
    assert [key for key in translated if key not in wanted] == [], "no source uses these"
    for (_, message), text in translated.items():
        english = message if isinstance(message, str) else message[1]
        assert placeholders(text) == placeholders(english), english


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("ja,en-US;q=0.9,en;q=0.8", "ja"),
        ("en-GB,en;q=0.9,ja;q=0.8", "en"),
        ("fr, en;q=0.2, ZH-cn;q=0.7", "zh"),
        ("zh-TW,ja", "zh"),
        ("ja;q=0", "en"),
        ("ja;q=high,,;", "en"),
        ("", "en"),
    ],
)
def test_the_language_follows_the_browser(header, language):
    assert preferred_language(header) == language


def test_counts_contexts_and_values():
    english = Translator(Language.ENGLISH, {})
    japanese = Translator(
        Language.JAPANESE, {"{count} tile": "{count}枚", "game\x04East": "東風戦"}
    )

    assert [english.ngettext("{count} tile", "{count} tiles", n) for n in (1, 2)] == [
        "1 tile",
        "2 tiles",
    ]
    assert japanese.ngettext("{count} tile", "{count} tiles", 2) == "2枚"
    assert (japanese.pgettext("game", "East"), japanese("East")) == ("東風戦", "East")
    assert english("{name} wins", name="{0}") == "{0} wins"
