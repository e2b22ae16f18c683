"""Which plural forms a language has, from Unicode's CLDR, and which of the source's wordings each starts from."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.messages.branches import Branch, Choice
from termweave.languages import codes as languages

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_EXACT = {"zero": "=0", "one": "=1", "two": "=2"}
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


def arrange(
    choice: Choice, language: str | None, exact_is_category: bool
) -> tuple[list[tuple[str, Branch]], list[Form]]:
    """The branches to write for a plural, each with its opening; and their forms."""
    given = {branch.selector: branch for branch in choice.branches}
    wanted = forms(language, given, choice.kind == "selectordinal")
    if choice.kind == "ordered":
        # A last form is also there for a language that has but one, so that the message still reads as a plural.
        wanted = [form for form in wanted if form.numbers]
        return [("", given[form.origin]) for form in wanted] * (2 if len(wanted) == 1 else 1), wanted
    for form in [form for form in wanted if form.origin != form.category]:
        if (exact := _EXACT.get(form.category, "")) not in given:
            continue
        if len(form.numbers) == 1 or (len(form.numbers) == 2 and not exact_is_category):
            wanted.remove(form)  # the exact branch serves
        elif exact_is_category:  # of "=1" and "one", only the later would count, so the first becomes the second
            renamed = Branch(form.category, given[exact].opening.replace(exact, form.category), given[exact].body)
            given = {
                branch.selector: branch for branch in (renamed if b is given[exact] else b for b in given.values())
            }
            wanted[wanted.index(form)] = replace(form, origin=form.category)
    categories = {form.category for form in wanted}
    branches = []
    for name, branch in given.items():
        if name == "other":
            added = [form.category for form in wanted if form.origin != form.category]
            branches += [(branch.opening.replace(name, category), branch) for category in added]
        if name in categories or name not in CATEGORIES:
            branches.append((branch.opening, branch))
    return branches, wanted


def warn_of_guesses(context: WriteContext, segments: Collection[Segment], names: Collection[str]) -> None:
    if names and (segment := next((segment for segment in segments if segment in context.translations), None)):
        context.warn(segment, "plural-form", f"check the grammar of {', '.join(names)}: they repeat the general plural")


def category_of(number: int, language: str) -> str:
    """Large numbers take the form of their last two digits."""
    small = number if number in SAMPLE else 100 + number % 100
    return next((form.category for form in forms(language, ("one", "other")) if small in form.numbers), "other")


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
