"""The three languages, and their gettext catalogues: `locale/<language>/<domain>.po`.

A message is English text with `{name}` placeholders, in Python, templates and scripts alike.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files

from babel.messages.pofile import read_po


class Language(StrEnum):
    ENGLISH = "en"
    JAPANESE = "ja"
    CHINESE = "zh"


@dataclass(frozen=True)
class Translator:
    """Call it `_`, since messages are found in the source by that name."""

    language: Language
    messages: Mapping[str, str]
    """By English text, which follows its context and U+0004 if it has one."""

    def __call__(self, message: str, /, **values: object) -> str:
        return self.fill(self.messages.get(message, message), values)

    def ngettext(self, one: str, many: str, count: int, /, **values: object) -> str:
        """Fills `{count}` too. Japanese and Chinese have one form for every count."""
        text = self.messages.get(one, one if count == 1 else many)
        return self.fill(text, {"count": count, **values})

    def pgettext(self, context: str, message: str, /, **values: object) -> str:
        """For English that has two meanings, as "East" is a seat and a length of game."""
        return self.fill(self.messages.get(f"{context}\x04{message}", message), values)

    def fill(self, text: str, values: Mapping[str, object]) -> str:
        return text.format_map(values)


def N_(message: str) -> str:  # noqa: N802  (gettext's own name)
    """Marks a message that is translated later, such as one in a constant."""
    return message


@cache
def translator(language: Language, *domains: str) -> Translator:
    """Where two domains have a message, the first is used."""
    messages: dict[str, str] = {}
    for domain in reversed(domains):
        messages |= _catalogue(language, domain)
    return Translator(language, messages)


@cache
def _catalogue(language: Language, domain: str) -> dict[str, str]:
    if language == Language.ENGLISH:
        return {}
    with files(__package__).joinpath("locale", language, f"{domain}.po").open("rb") as file:
        entries = read_po(file)
    messages: dict[str, str] = {}
    for entry in entries:
        english, text = (
            each if isinstance(each, str) else each[0] for each in (entry.id, entry.string or "")
        )
        if english and text:
            messages[f"{entry.context}\x04{english}" if entry.context else english] = text
    return messages


def preferred_language(accept_language: str) -> Language:
    """The best that we have for an Accept-Language header. Any Chinese is given Simplified."""
    weights: dict[Language, float] = {}
    for choice in accept_language.lower().split(","):
        tag, _, weight = choice.replace(" ", "").partition(";q=")
        with suppress(ValueError):
            language, quality = Language(tag.partition("-")[0]), float(weight or 1)
            if quality > weights.get(language, 0):
                weights[language] = quality
    return max(weights, key=weights.__getitem__, default=Language.ENGLISH)
