"""A translation memory, whose exact matches are reused instead of translated."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat, tee
from typing import TYPE_CHECKING, Any

from termweave.corpora.tmx import read_tmx
from termweave.documents.core.inline import (
    Named,
    codes_of,
    collapse,
    has_words,
    map_text,
    merge,
    nest,
    partners,
    split,
    trim,
)
from termweave.files import StrPath
from termweave.glossary.glossary import Glossary
from termweave.languages.sentences import sentences
from termweave.text.markup import Code, Marked, Role, flatten
from termweave.text.protected import WORD_MARK
from termweave.translation.checking import check
from termweave.translation.results import Notice, TermStatus, Translation

if TYPE_CHECKING:
    from termweave.translation.translator import Translator

Template = tuple[str | int, ...]  # a translation, with the number of the source's code in place of each code

_REUSED = Notice("memory", "taken from the translation memory")


class TranslationMemory:
    """Where units share a source, the last one wins."""

    def __init__(self, units: Iterable[tuple[Marked, Marked]], source: str, target: str) -> None:
        self._pair = source, target
        self._by_shape: dict[str, Template] = {}  # any code matches any code
        self._by_text: dict[str, str] = {}  # for memories that hold tags and placeholders as text
        for original, translation in units:
            original, translation = trim(nest(original))[1], trim(nest(translation))[1]
            if has_words(original) and has_words(translation):
                self._by_text[_normal(flatten(original))] = flatten(translation)
                if (template := _template(translation, codes_of(original))) is not None:
                    self._by_shape[_normal(_shape(original))] = template

    @classmethod
    def load(cls, paths: Sequence[StrPath], source: str, target: str) -> "TranslationMemory":
        return cls(chain.from_iterable(read_tmx(path, source, target) for path in paths), source, target)

    def lookup(self, text: Marked) -> Marked | None:
        """The stored translation, with the codes of `text`. Only white space may differ."""
        codes = codes_of(text)
        if template := self._by_shape.get(_normal(_shape(text))):
            parts = tuple(part if isinstance(part, str) else codes[part] for part in template)
        elif stored := self._by_text.get(_normal(flatten(text))):
            parts = _with_codes(stored, codes)
        else:
            return None
        return (
            parts if len(codes_of(parts)) == len(set(codes_of(parts))) == len(codes) and nest(parts) == parts else None
        )

    def stream(
        self,
        translator: "Translator",
        texts: Iterable[str | Marked],
        glossary: Glossary | Iterable[Glossary | None] | None = None,
        **options: Any,
    ) -> Iterator[Translation]:
        """As `Translator.stream`, which gets only the sentences that the memory lacks."""
        glossaries = repeat(glossary) if glossary is None or isinstance(glossary, Glossary) else glossary
        plans, for_texts, for_terms = tee(zip(map(self._plan, texts), glossaries, strict=False), 3)
        translations = translator.stream(
            (piece for plan, _ in for_texts for piece, stored in plan if stored is None),
            (terms for plan, terms in for_terms for _, stored in plan if stored is None),
            **options,
        )
        for plan, terms in plans:
            yield _join(
                [next(translations) if found is None else self._result(piece, found, terms) for piece, found in plan]
            )

    def _plan(self, text: str | Marked) -> list[tuple[str | Marked, Marked | None]]:
        """The text in pieces, each with its stored translation or None."""
        parts = (text,) if isinstance(text, str) else text
        if found := self._lookup_trimmed(parts):
            return [(parts, found)]
        plan = [(piece, self._lookup_trimmed(piece)) for piece in _sentences(parts, self._pair[0])]
        if not any(found for _, found in plan):
            return [(text, None)]
        return [(flatten(piece) if isinstance(text, str) else piece, found) for piece, found in plan]

    def _lookup_trimmed(self, parts: Marked) -> Marked | None:
        head, core, tail = trim(parts)
        if (found := self.lookup(core)) is None:
            return None
        originals = dict(zip(codes_of(core), codes_of(parts)[len(codes_of(head)) :], strict=False))
        text = (part if isinstance(part, str) else originals[part] for part in found)
        # A plain text's translation must stay on its line.
        return merge([*head, *(text if "\n" in flatten(core) else map_text(text, collapse)), *tail])

    def _result(self, source: str | Marked, parts: Marked, glossary: Glossary | None) -> Translation:
        checked = check(source, parts, glossary or Glossary(), self._pair)
        breaches = (
            Notice(f"term-{term.status}", f'{term.status} term "{term.target}" in the memory\'s translation')
            for term in checked.terms
            if term.status in (TermStatus.MISSING, TermStatus.FORBIDDEN)
        )
        return replace(checked, parts=parts, warnings=(_REUSED, *breaches))


def _shape(parts: Marked) -> str:
    return "".join(part if isinstance(part, str) else WORD_MARK for part in parts)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _template(translation: Marked, codes: list[Code]) -> Template | None:
    """None unless the translation holds exactly the source's codes."""
    unused: dict[tuple[Role, str], list[int]] = {}
    for number, code in enumerate(codes):
        unused.setdefault(_identity(code), []).append(number)
    try:
        template = tuple(part if isinstance(part, str) else unused[_identity(part)].pop(0) for part in translation)
    except LookupError:
        return None
    return None if any(unused.values()) else template


def _identity(code: Code) -> tuple[Role, str]:
    return code.role, code.name if isinstance(code, Named) else code.raw


def _with_codes(text: str, codes: list[Code]) -> Marked:
    """The text with each code where its spelling stands. A code that stands too often comes twice."""
    if not codes:
        return (text,)
    unused = {code.raw: [other for other in codes if other.raw == code.raw] for code in codes}
    spellings = re.compile("|".join(map(re.escape, sorted(unused, key=len, reverse=True))))
    queues = {raw: chain(same, repeat(same[0])) for raw, same in unused.items()}
    return merge(split(spellings, text, lambda found: next(queues[found[0]])))


def _sentences(parts: Marked, language: str) -> list[Marked]:
    """Cut before each sentence, but never inside a pair of codes."""
    units = [unit for part in parts for unit in (part if isinstance(part, str) else [part])]
    shown = "".join(unit if isinstance(unit, str) else WORD_MARK if unit.role is Role.WORD else " " for unit in units)
    pairs = sorted(partners(units).items(), reverse=True)
    cuts = []
    for start, _ in list(sentences(shown, language))[1:]:
        while isinstance(before := units[start - 1], Code) and before.role is Role.OPEN:
            start -= 1
        cuts += [start] * all(not opening < start <= closing for opening, closing in pairs)
    return [merge(units[start:end]) for start, end in pairwise([0, *cuts, len(units)])]


def _join(results: Sequence[Translation]) -> Translation:
    joined = results[0]
    for result in results[1:]:
        source, target = len(joined.source), len(joined.text)
        source_words, target_words = len(joined.source.split()), len(joined.text.split())
        terms = (
            replace(
                term,
                source_span=(term.source_span[0] + source, term.source_span[1] + source),
                target_span=term.target_span and (term.target_span[0] + target, term.target_span[1] + target),
            )
            for term in result.terms
        )
        joined = Translation(
            joined.source + result.source,
            joined.text + result.text,
            (*joined.terms, *terms),
            (*joined.alignment, *((i + source_words, j + target_words) for i, j in result.alignment)),
            tuple(dict.fromkeys((*joined.warnings, *result.warnings))),
            min(joined.score, result.score),
            parts=merge((*joined.parts, *result.parts)),
        )
    return joined
