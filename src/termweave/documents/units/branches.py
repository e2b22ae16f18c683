"""A unit as a tree of wordings, however its format writes plurals and other choices."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from termweave.documents.core.inline import merge
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.message import wordings_of
from termweave.documents.messages.plurals import CATEGORIES
from termweave.documents.units.reading import Unit
from termweave.text.markup import Code, Marked, Role, flatten

COUNT = "count"  # the name of the choice among a unit's own forms
_MAY_BE_SYNTAX = re.compile(r"[^\w\s.,;!?'\"’“”„«»…()–—-]|_")
_COUNTED = re.compile(r"\{(?:n|count|\d+)\}|%count%|:count|\{\{\s*\w+:|,\s*choice\s*,|[\[\]]\s*-?\w+\s*,")

Selection = Mapping[str, str]  # a selector for each of some choices, by their names


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    kind: Literal["plural", "ordinal", "select", "ordered", "other"]
    branches: dict[str, "Branch"]
    is_optional: bool = False  # a translation may do without it, or have other branches

    def select(self, selection: Selection) -> "Branch":
        selector = selection.get(self.name, "other")
        names = (selector, {"=1": "one", "1": "one", "one": "=1"}.get(selector, ""), "other", *reversed(self.branches))
        return next(self.branches[name] for name in names if name in self.branches)


@dataclass(frozen=True, slots=True)
class Branch:
    parts: Marked
    choices: dict[int, Choice] = field(default_factory=dict)  # by the position of the code that stands for each

    def render(self, selection: Selection, count: str = "") -> Marked:
        """The text that a program shows. ICU's "#" is spelled as the argument that it stands for."""
        parts: list[str | Code] = []
        for position, part in enumerate(self.parts):
            if choice := self.choices.get(position):
                parts += choice.select(selection).render(selection, count if choice.kind == "select" else choice.name)
            else:
                parts.append(Code(f"{{{count}}}", Role.WORD) if isinstance(part, Code) and part.raw == "#" else part)
        return merge(parts)

    def selections(self) -> Iterator[Selection]:
        """Enough to show every branch once."""
        if not self.choices:
            yield {}
        for choice in self.choices.values():
            for selector, branch in choice.branches.items():
                yield from ({choice.name: selector, **inner} for inner in branch.selections())

    def all_choices(self) -> Iterator[Choice]:
        for choice in self.choices.values():
            yield choice
            for branch in choice.branches.values():
                yield from branch.all_choices()


def dialect_of(unit: Unit) -> Dialect | None:
    """Where the dialect is only a guess, "|" parts the forms of a source that shows a count, and of no other."""
    dialect = unit.segments[0].dialect if unit.segments else None
    if dialect and dialect.grammars and not unit.buffer.options.dialects and not _COUNTED.search(unit.texts[-1]):
        return replace(dialect, grammars=())
    return dialect


def paired_trees(source: Unit, target: Unit, bilingual: bool) -> Iterator[tuple[str, Branch | None, Branch | None]]:
    """Each text of a unit by its label, beside its translation. Raises ValueError for malformed branches."""
    dialect = dialect_of(source)
    if bilingual:
        # The file's own source has its language's forms. But it may be out of date, or a mere key.
        is_current = set(target.texts) <= set(source.texts) or len(source.segments) != len(target.segments)
        for original, segment in zip((target if is_current else source).segments, target.segments, strict=True):
            label = segment.place if len(target.segments) > 1 else ""
            translation = _trees([("", segment.target)], dialect)[""] if segment.target else None
            yield label, _trees([("", original.text)], dialect)[""], translation
        return
    originals, translations = unit_trees(source, dialect), unit_trees(target, dialect)
    for label in originals | translations:
        yield label, originals.get(label), translations.get(label)


def unit_trees(unit: Unit, dialect: Dialect | None) -> dict[str, Branch]:
    if unit.block or not unit.segments:
        return {"": Branch(merge([part for segment in unit.segments for part in (" ", *segment.text)][1:]))}
    if unit.forms:
        texts = (_trees([("", segment.text)], dialect)[""] for segment in unit.segments)
        choice = Choice(
            COUNT, "ordinal" if "ordinal" in unit.key else "plural", dict(zip(unit.forms, texts, strict=False))
        )
        return {"": Branch((Code("", Role.WORD),), {0: choice})}
    labels = (one.key.removeprefix(unit.key) if one.key.startswith(unit.key) else "" for one in unit.segments)
    return _trees(zip(labels, (segment.text for segment in unit.segments), strict=True), dialect)


def _trees(texts: Iterable[tuple[str, Marked]], dialect: Dialect | None) -> dict[str, Branch]:
    """The branch "one" of the first choice of the text "x" has the path "x/0/one"."""
    waiting: dict[str, Marked] = {}
    for label, parts in texts:
        needs_parsing = dialect and (dialect.own_patterns or _MAY_BE_SYNTAX.search(flatten(parts)))
        wordings = wordings_of(parts, dialect) if dialect and needs_parsing else None
        waiting |= {label + path: wording.whole for path, wording in wordings.items()} if wordings else {label: parts}
    selectors = defaultdict(list)
    for path in waiting:
        choice, _, selector = path.rpartition("/")
        selectors[choice].append(selector)

    def build(path: str) -> Branch:
        branch = Branch(waiting.pop(path))
        for position, part in enumerate(branch.parts):
            inner = f"{path}/{len(branch.choices)}"
            if isinstance(part, Code) and " …" in part.raw and inner in selectors:
                branch.choices[position] = _choice(
                    part.raw, {name: build(f"{inner}/{name}") for name in selectors[inner]}
                )
        return branch

    return {path: build(path) for path in sorted(waiting, key=len) if path in waiting}


def _choice(opening: str, branches: dict[str, Branch]) -> Choice:
    if "->" in opening:  # Fluent leaves it to each language what to vary
        name = found[1] if (found := re.search(r"\$([\w-]+)", opening)) else ""
        is_plural = all(selector in CATEGORIES or selector.isdigit() for selector in branches)
        return Choice(name, "other" if not is_plural or "ordinal" in opening else "plural", branches, True)
    if icu := re.match(r"\{\s*([\w.]+)\s*,\s*(\w+)", opening):
        if icu[2] == "selectordinal":
            return Choice(icu[1], "ordinal", branches)
        return Choice(icu[1], "plural" if icu[2] == "plural" else "select" if icu[2] == "select" else "other", branches)
    return Choice("", "ordered", branches, opening.startswith("{{"))
