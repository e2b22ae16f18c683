"""Which plural forms a language has, from Unicode's CLDR, and which of the source's wordings each starts from."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from termweave.documents.core.document import Segment, WriteContext
from termweave.languages import codes as languages

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
SAMPLE = range(200)  # enough to meet every form but that of millions, which reads as the general plural does


@dataclass(frozen=True, slots=True)
class Form:
    category: str
    origin: str  # the source's category that it is translated from
    numbers: tuple[int, ...]  # those of `SAMPLE` that take it

    @property
    def needs_count(self) -> bool:
        """Whether it starts from the singular, though 1 isn't its only number."""
        return self.origin == "one" and self.numbers != (1,)

    @property
    def is_guess(self) -> bool:
        return self.origin != self.category and bool(self.numbers)


def forms(language: str | None, present: Collection[str], ordinal: bool = False) -> list[Form]:
    """The forms to write for a message that has the categories `present`, "other" among them."""
    numbers = _numbers(language, ordinal) if language else None
    if numbers is None:
        return [Form(category, category, (1,)) for category in CATEGORIES if category in present]
    return [Form(category, category if category in present else "other", numbers[category]) for category in numbers]


def warn_of_guesses(context: WriteContext, segments: Collection[Segment], names: Collection[str]) -> None:
    if names and (segment := next((segment for segment in segments if segment in context.translations), None)):
        context.warn(segment, "plural-form", f"check the grammar of {', '.join(names)}: they repeat the general plural")


@cache
def _numbers(language: str, ordinal: bool) -> dict[str, tuple[int, ...]] | None:
    from babel import Locale, UnknownLocaleError

    for name in (language.replace("-", "_"), languages.base(language)):
        try:
            locale = Locale.parse(name)
        except (UnknownLocaleError, ValueError):
            continue
        rule = locale.ordinal_form if ordinal else locale.plural_form
        used = [category for category in CATEGORIES if category in rule.tags or category == "other"]
        return {category: tuple(number for number in SAMPLE if rule(number) == category) for category in used}
    return None
