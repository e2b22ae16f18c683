"""Whether a translation has its source's placeholders and tags, and its language's plural forms."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from termweave.documents.core.inline import TEMPLATE, codes_of, nest, split_texts
from termweave.documents.messages import plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.placeholders import scan
from termweave.documents.units.branches import Branch, Choice, Selection, dialect_of, paired_trees, unit_trees
from termweave.documents.units.codes import Meaning, is_date_format, meanings
from termweave.documents.units.reading import Unit, UnitFile
from termweave.text.markup import Code, Marked, Role, flatten

_COUNT = re.compile(r"%(?:\d+\$|\(\w+\))?[\d.']*l*[diuf]|%L?n|\W*(?:n|\w*(?:count|num)\w*)\b.*", re.IGNORECASE)
_SIGN = re.compile(r"[<>{}%$@^:\[\]|`]")
# All that any dialect may take for a code, and more.
_SIGNS = re.compile(
    rf"(?={_SIGN.pattern})"
    r"(?:<[^<>]*+>|\{\{?[^{}|]*+\}\}?"
    r"|%[-+#\d$.*']*+(?:\([^()]*+\))?[-+#\d.]*+(?: ?[\w@]++(?:%(?![\w(]))?)?"
    r"|\$t\([^()]*+\)|\[[^\[\]]*+\]\(?|[$@^:](?:[.:]?[\w(])++|[<>{}\[\]|`])"
)
_MOVABLE = re.compile(r"\{+\s*[\w$-]|%(?:\(|\d+\$)")
_BRACKETED_WORD = re.compile(r"\[[^\W_]+\]")
_FEW_NUMBERS = 2  # a form for so few numbers can say them in words


class Fault(NamedTuple):
    kind: str
    message: str


class Variant(NamedTuple):
    """One text that a program can show, in both languages."""

    label: str
    source: Marked
    target: Marked


def variants(source: Unit, target: Unit, file: UnitFile) -> list[Variant]:
    """`file` holds the target. A string with malformed branches has none."""
    try:
        return [
            Variant(_label(label, selection), original.render(selection), translation.render(selection))
            for label, original, translation in paired_trees(source, target, file.document.bilingual)
            if original and translation
            for selection in translation.selections()
        ]
    except ValueError:
        return []


def faults(source: Unit, target: Unit, file: UnitFile, language: str) -> list[Fault]:
    if _is_plainly_right(source, target, file, language):
        return []
    try:
        return list(dict.fromkeys(_Comparison(source, target, file, language).faults()))
    except ValueError as error:
        fault = Fault("plural", str(error))
    try:
        unit_trees(source, dialect_of(source))
    except ValueError as error:
        return [Fault("syntax", f"in the source: {error}")]
    return [fault]


def _is_plainly_right(source: Unit, target: Unit, file: UnitFile, language: str) -> bool:
    """Most strings have no branches, and the very same signs on both sides. Seeing that needs no parsing."""
    if source.buffer.options.placeholders or not source.segments:
        return not source.segments
    if len(source.segments) == len(target.segments) == 1 and not (source.forms or target.forms):
        return _has_same_signs(source.texts[0], target.targets[0])
    if file.document.bilingual and source.texts == target.texts:
        pairs = zip((flatten(one.text) for one in target.segments), target.targets, strict=True)
    elif "other" in source.forms and "ordinal" not in source.key and _cardinals(language) <= set(target.forms):
        originals = dict(zip(source.forms, source.texts, strict=False))
        pairs = zip((originals.get(form, originals["other"]) for form in target.forms), target.targets, strict=False)
    else:
        return False
    return all(text and _has_same_signs(original, text) for original, text in pairs)


def _has_same_signs(source: str, translation: str) -> bool:
    if not _SIGN.search(source + translation):
        return True
    signs, others = _SIGNS.findall(source), _SIGNS.findall(translation)
    if not signs or "{" in signs or "|" in signs:  # a lone one may start a branch
        return not signs and not others
    return signs == others or (sorted(signs) == sorted(others) and all(map(_MOVABLE.match, signs)))


@cache
def _cardinals(language: str) -> frozenset[str]:
    return frozenset(form.category for form in plurals.forms(language, ("other",)) if form.numbers)


class _Comparison:
    def __init__(self, source: Unit, target: Unit, file: UnitFile, language: str) -> None:
        self._source, self._target, self._file, self._language = source, target, file, language
        self._dialect = dialect_of(source)
        self._is_guessed = not source.buffer.options.dialects
        if file.reader.format == "text" and not self._dialect:  # its lines are often a program's strings
            self._dialect = choose_dialect(source.buffer.options, source.texts + target.texts)
        elif source.block and file.document.placeholders:
            self._dialect = Dialect((TEMPLATE,), own_patterns=tuple(file.document.placeholders))

    def faults(self) -> Iterator[Fault]:
        trees = list(paired_trees(self._source, self._target, self._file.document.bilingual))
        # In PO and Qt files, the texts of a unit are its plural forms, and the last is the general one.
        general = trees[-1][1] if self._file.document.bilingual and self._file.reader.format != "xliff" else None
        for number, (label, original, translation) in enumerate(trees):
            if original and translation:
                is_special = bool(general) and (original != general or (number < 3 and len(trees) > 4))
                yield from self._choice_faults(original, translation)
                for selection in translation.selections():
                    for kind, message in self._code_faults(original, translation, selection, general, is_special):
                        yield Fault(kind, f"{message} in {place}" if (place := _label(label, selection)) else message)
            elif original and general:
                yield Fault("plural", f"{label} is empty")
            elif original:
                yield Fault("missing", f"has no translation for {label or 'its own value'}")

    def _choice_faults(self, original: Branch, translation: Branch) -> Iterator[Fault]:
        models = {choice.name: choice for choice in original.all_choices()}
        choices = list(translation.all_choices())
        known = {meaning.identity for one in original.selections() for meaning in self._meanings(original.render(one))}
        for name in models.keys() - {choice.name for choice in choices}:
            if not models[name].is_optional and (models[name].kind == "select" or len(self._forms(models[name])) > 1):
                yield Fault("plural", f"lacks the source's forms{name and f' for {name}'}")
        for choice in choices:
            model = models.get(choice.name)
            if not model and choice.name and f"{{{choice.name}" not in known and not self._target.forms:
                yield Fault("placeholder", f"has forms for {choice.name}, which the source lacks")
            elif choice.kind in ("plural", "ordinal"):
                yield from self._form_faults(choice, model or choice)
            elif choice.kind == "select" and model and _is_renamed(choice, model):
                odd = ", ".join(sorted(choice.branches.keys() ^ model.branches.keys()))
                yield Fault("plural", f"its choices for {choice.name} differ from the source's in {odd}")

    def _form_faults(self, choice: Choice, model: Choice) -> Iterator[Fault]:
        exact = {name.removeprefix("=") for name in choice.branches}
        if odd := [name for name in choice.branches if name not in plurals.CATEGORIES and not name[-1:].isdigit()]:
            yield Fault("plural", f"{odd[0]} is no plural form")
        missing = [
            category
            for category, numbers in self._forms(choice).items()
            if category not in exact and not exact.issuperset(str(number) for number in numbers if number)
        ]
        if choice.is_optional and "other" not in choice.branches:  # Fluent's default may have any name
            missing = [category for category in missing if category != "other"]
        elif "other" not in choice.branches and not self._target.forms:
            missing = list(dict.fromkeys([*missing, "other"]))
        if missing and (len(model.branches) > 1 or "other" in missing):
            yield Fault("plural", f"lacks the plural form{'s' * (len(missing) > 1)} {', '.join(missing)}")

    def _forms(self, choice: Choice) -> dict[str, tuple[int, ...]]:
        forms = plurals.forms(self._language, ("other",), choice.kind == "ordinal")
        return {form.category: form.numbers for form in forms if form.numbers}

    def _code_faults(
        self, original: Branch, translation: Branch, selection: Selection, general: Branch | None, is_special: bool
    ) -> Iterator[Fault]:
        source, target = original.render(selection), translation.render(selection)
        wanted, found = self._meanings(source), self._meanings(target)
        if is_date_format(wanted):
            wanted, found = ([one for one in side if not one.identity.startswith("%")] for side in (wanted, found))
        missing, extra = _without(wanted, found), _without(found, wanted)
        if selection or general:
            others = [(general or original).render(one) for one in (general or original).selections()]
            anywhere = [meaning for parts in others for meaning in self._meanings(parts)]
            names = {f"{{{choice.name}" for choice in original.all_choices()}
            # A translation may choose by fewer things than its source, or show a count where that has a word.
            extra = [one for one in _without(extra, anywhere) if one.identity not in names]
            if is_special or self._has_few_numbers(translation, selection):
                count = _count(anywhere, names)
                missing = [meaning for meaning in missing if meaning.identity != count]
        extra = [one for one in extra if not one.is_doubtful or missing]
        if self._source.block:  # a tag around all of one side lies outside its text
            missing = [one for one in missing if not _is_around(one, self._target)]
            extra = [one for one in extra if not _is_around(one, self._source) and not one.shown.startswith("<a id=")]
        for kind in ("placeholder", "tag"):
            lacks, adds = (" ".join(one.shown for one in side if one.kind == kind) for side in (missing, extra))
            if lacks or adds:
                both = f"has {adds} where the source has {lacks}"
                yield Fault(kind, both if lacks and adds else f"lacks {lacks}" if lacks else f"has {adds} too many")
        if not (missing or extra or self._source.block) and _pairs(target) < _pairs(source):
            yield Fault("tag", "its tags are not properly nested")

    def _has_few_numbers(self, translation: Branch, selection: Selection) -> bool:
        for choice in translation.all_choices():
            selector = selection.get(choice.name, "other")
            numbers = self._forms(choice).get(selector, ()) if choice.kind != "ordered" else ()
            if selector != "other" and choice.kind != "select" and len(numbers) <= _FEW_NUMBERS:
                return True
        return False

    def _meanings(self, parts: Marked) -> list[Meaning]:
        dialect = self._dialect
        if dialect and self._source.block:
            parts = _scanned(parts, dialect)
        if self._file.is_archive:  # formatting is a translator's choice
            parts = tuple(code for code in codes_of(parts) if code.raw in ("<a>", "<footnoteReference/>", "<drawing/>"))
        found = meanings(parts, dialect)
        # Unless the project says so, "[name]" is as likely a word in brackets as a variable.
        return [
            one
            for one in found
            if not (self._is_guessed and one.kind == "placeholder" and _BRACKETED_WORD.fullmatch(one.shown))
        ]


def _is_renamed(choice: Choice, model: Choice) -> bool:
    """A language may need fewer genders than the source, or more, but not others."""
    added, dropped = choice.branches.keys() - model.branches.keys(), model.branches.keys() - choice.branches.keys()
    return "other" in dropped or bool(added and dropped)


def _scanned(parts: Marked, dialect: Dialect) -> Marked:
    return nest(split_texts(parts, lambda text: scan(text, dialect)), Role.WORD)


def _without(these: list[Meaning], others: list[Meaning]) -> list[Meaning]:
    """Tags are counted, but a placeholder may stand any number of times."""
    left = Counter(other.identity for other in others)
    remaining = []
    for meaning in these:
        remaining += [meaning] * (left[meaning.identity] <= 0)
        left[meaning.identity] -= meaning.kind == "tag"
    return list(dict.fromkeys(remaining))


def _count(candidates: list[Meaning], names: set[str]) -> str | None:
    """The placeholder that shows the number of a plural."""
    placeholders = [meaning for meaning in candidates if meaning.kind == "placeholder"]
    ranked = [one for one in placeholders if one.identity in names] or [
        one for one in placeholders if _COUNT.fullmatch(one.shown)
    ]
    is_alone = len({meaning.identity for meaning in placeholders}) == 1 and names <= {"{count", "{"}
    return next((meaning.identity for meaning in ranked or placeholders[:is_alone]), None)


def _is_around(meaning: Meaning, unit: Unit) -> bool:
    before, _, after = unit.spelled
    sign = "](" if meaning.identity == "link" else meaning.shown.split()[0]
    return sign in before or sign in after


def _pairs(parts: Marked) -> int:
    return sum(isinstance(part, Code) and part.role is Role.OPEN and part.raw.startswith("<") for part in parts)


def _label(label: str, selection: Selection) -> str:
    return " ".join([label, *(f"[{selector}]" for selector in selection.values())]).strip()
