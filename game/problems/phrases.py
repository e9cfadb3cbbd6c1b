"""What is said about a typed position, kept apart from the language that it is said in."""

from collections.abc import Iterator
from contextlib import contextmanager

from machiyomi.common.translation import Language, translator
from machiyomi.game.errors import MachiyomiError


class Phrase:
    """A message of the `play` catalogue. A value may be a phrase too, or a list of them."""

    def __init__(self, message: str, /, **values: object) -> None:
        self.message, self.values = message, values

    def worded(self, language: Language = Language.ENGLISH) -> str:
        def word(value: object) -> object:
            if isinstance(value, list):
                return ", ".join(each.worded(language) for each in value)
            return value.worded(language) if isinstance(value, Phrase) else value

        values = {name: word(value) for name, value in self.values.items()}
        return translator(language, "play")(self.message, **values)


class PositionError(MachiyomiError):
    """Why a position cannot be. `hint` names options of the command line, so only it shows that."""

    def __init__(self, message: str, /, hint: str = "", **values: object) -> None:
        self.cause = Phrase(message, **values)
        super().__init__(self.cause.worded() + hint)


@contextmanager
def in_language(language: Language) -> Iterator[None]:
    """For a page: a `PositionError` in the block comes out in its language, without the hint."""
    try:
        yield
    except PositionError as error:
        raise MachiyomiError(error.cause.worded(language)) from error
