"""The Jinja2 environment of every page."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from machiyomi.analysis.wording import fact_names, kind_names, yaku_names
from machiyomi.common.translation import Language, Translator, translator

STATIC = files("machiyomi.viewer") / "static"


class _PageTranslator(Translator):
    def fill(self, text: str, values: Mapping[str, object]) -> Markup:
        """A value that is markup, such as a macro's, stays so. All else is escaped."""
        return escape(text).format_map(values)


@cache
def _environment(package: str) -> Environment:
    """Finds a template in the package's `templates` folder, or else in the viewer's."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("machiyomi.viewer")])
    made = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals["inline"] = _inline
    return made


def render(
    template: str,
    language: Language = Language.ENGLISH,
    domains: tuple[str, ...] = (),
    package: str = "machiyomi.viewer",
    **context: object,
) -> str:
    """Templates are also given `language`, `_`, `ngettext`, `pgettext` and `messages`."""
    messages = script_messages(language, *domains)
    _ = _PageTranslator(language, messages)
    words = {"_": _, "ngettext": _.ngettext, "pgettext": _.pgettext, "messages": messages}
    page = _environment(package).get_template(template)
    return page.render(language=language, **words, **context)


def script_messages(language: Language, *domains: str) -> dict[str, str]:
    """The domains' messages and the viewer's, and the analysis's names for what its JSON holds."""
    messages = dict(translator(language, *domains, "viewer").messages)
    for context, names in (("yaku", yaku_names), ("kind", kind_names), ("fact", fact_names)):
        messages |= {f"{context}\x04{key}": text for key, text in names(language).items()}
    return messages


def _inline(name: str) -> Markup:
    return Markup((STATIC / name).read_text(encoding="utf-8"))
