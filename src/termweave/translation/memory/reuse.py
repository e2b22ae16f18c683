"""A translation memory, whose matches are reused instead of translated."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise, repeat, tee
from typing import Any, NamedTuple, Protocol

from termweave.backends.protocol import Context
from termweave.documents.core.inline import (
    Named,
    codes_of,
    collapse,
    has_words,
    map_text,
    merge,
    nest,
    partners,
    trim,
)
from termweave.documents.messages.placeholders import Literal
from termweave.documents.units.aligning import Index
from termweave.documents.units.rewriting import with_codes
from termweave.files import StrPath
from termweave.glossary.glossary import Glossary
from termweave.languages.sentences import sentences
from termweave.text.markup import Code, Marked, Role, flatten
from termweave.text.protected import WORD_MARK
from termweave.translation.checking import BREACHES, check
from termweave.translation.memory.adapting import adapt, loose_key
from termweave.translation.memory.reading import read_units
from termweave.translation.results import Notice, Translation

Template = tuple[str | int, ...]  # a translation, with the number of the source's code in place of each code

_REUSED = Notice("memory", "taken from the translation memory")
_TRIES = 10  # of the stored sources that may be adapted to a text
_CLOSE = 0.7  # the likeness from which a match is worth a reviewer's look


class Streams(Protocol):
    def stream(self, texts: Iterable[str | Marked], glossary: Any, *, contexts: Any) -> Iterator[Translation]:
        """As `Translator.stream`, whose options it may take too."""


class CloseMatch(NamedTuple):
    likeness: float
    source: str
    translation: str

    def __str__(self) -> str:
        return f'{self.likeness:.0%}: "{self.source}" is "{self.translation}"'


class TranslationMemory:
    """Where units share a source, the last one wins."""

    def __init__(self, units: Iterable[tuple[Marked, Marked]], source: str, target: str) -> None:
        self._pair = source, target
        self._by_shape: dict[str, Template] = {}  # any code matches any code
        self._by_text: dict[str, str] = {}  # for memories that hold tags and placeholders as text
        self._units: list[tuple[Marked, Marked]] = []
        for original, translation in units:
            original, translation = trim(nest(original))[1], trim(nest(translation))[1]
            if has_words(original) and has_words(translation):
                self._units.append((original, translation))
                self._by_text[_normal(flatten(original))] = flatten(translation)
                if (template := _template(translation, codes_of(original))) is not None:
                    self._by_shape[_normal(_shape(original))] = template

    @classmethod
    def load(cls, paths: Sequence[StrPath], source: str, target: str) -> "TranslationMemory":
        return cls(chain.from_iterable(read_units(path, source, target) for path in paths), source, target)

    def lookup(self, text: Marked) -> Marked | None:
        """The stored translation, with the codes of `text`. Only white space may differ."""
        codes = codes_of(text)
        if template := self._by_shape.get(_normal(_shape(text))):
            parts = tuple(part if isinstance(part, str) else codes[part] for part in template)
        elif stored := self._by_text.get(_normal(flatten(text))):
            parts = with_codes(stored, codes)
        else:
            return None
        return parts if _has_codes(parts, codes) else None

    def adapted(self, text: Marked) -> tuple[Marked, str] | None:
        """With the source that it was stored for, which differs in final punctuation, case, numbers or placeholders."""
        for source, translation in reversed(
            self._by_loose_key.get(loose_key(text), ())[-_TRIES:] if self._units else ()
        ):
            if (parts := adapt(source, translation, text, self._pair[1])) and _has_codes(parts, codes_of(text)):
                return parts, flatten(source)
        return None

    def close_match(self, text: str) -> CloseMatch | None:
        sources, index = self._index
        for likeness, number in index.like(_normal(text))[:1]:
            if likeness >= _CLOSE:
                return CloseMatch(likeness, sources[number], self._by_text[sources[number]])
        return None

    def stream(
        self,
        translator: Streams,
        texts: Iterable[str | Marked],
        glossary: Glossary | Iterable[Glossary | None] | None = None,
        *,
        must_obey: bool = False,
        contexts: Iterable[Context] = repeat(Context()),
        **options: Any,
    ) -> Iterator[Translation]:
        """As `Translator.stream`, which gets only the sentences that the memory lacks.

        A match that breaks the glossary is reported, or with `must_obey` not used.
        """
        glossaries = repeat(glossary) if glossary is None or isinstance(glossary, Glossary) else glossary
        given = zip(texts, glossaries, contexts, strict=False)
        planned = ((self._plan(text, terms, must_obey), terms, context) for text, terms, context in given)
        plans, for_texts, for_terms, for_contexts = tee(planned, 4)
        translations = translator.stream(
            (piece for plan, _, _ in for_texts for piece, stored in plan if stored is None),
            (terms for plan, terms, _ in for_terms for _, stored in plan if stored is None),
            contexts=(context for plan, _, context in for_contexts for _, stored in plan if stored is None),
            **options,
        )
        for plan, _, _ in plans:
            yield _join([found or self._with_close_match(next(translations)) for _, found in plan])

    @cached_property
    def _by_loose_key(self) -> dict[str, list[tuple[Marked, Marked]]]:
        units: dict[str, list[tuple[Marked, Marked]]] = {}
        for unit in self._units:
            units.setdefault(loose_key(unit[0]), []).append(unit)
        return units

    @cached_property
    def _index(self) -> tuple[list[str], Index]:
        return (sources := list(self._by_text)), Index(sources)

    def _with_close_match(self, result: Translation) -> Translation:
        if not (close := self.close_match(result.source)):
            return result
        return replace(
            result, warnings=(*result.warnings, Notice("memory-close", f"the memory has a match of {close}"))
        )

    def _plan(
        self, text: str | Marked, glossary: Glossary | None, must_obey: bool
    ) -> list[tuple[str | Marked, Translation | None]]:
        """The text in pieces, each with its stored translation or None."""

        def reuse(piece: Marked) -> Translation | None:
            found = self._reuse(piece, glossary or Glossary())
            return None if must_obey and found and any(term.status in BREACHES for term in found.terms) else found

        parts = (text,) if isinstance(text, str) else text
        if found := reuse(parts):
            return [(parts, found)]
        pieces = _sentences(parts, self._pair[0]) if self._units else []
        plan = [(piece, reuse(piece)) for piece in pieces if len(pieces) > 1]
        if not any(found for _, found in plan):
            return [(text, None)]
        return [(flatten(piece) if isinstance(text, str) else piece, found) for piece, found in plan]

    def _reuse(self, source: Marked, glossary: Glossary) -> Translation | None:
        head, core, tail = trim(source)
        notices = [_REUSED]
        if (found := self.lookup(core)) is None:
            if not (adapted := self.adapted(core)):
                return None
            found = adapted[0]
            notices.append(Notice("memory-adapted", f'adapted from the memory\'s translation of "{adapted[1]}"'))
        originals = dict(zip(codes_of(core), codes_of(source)[len(codes_of(head)) :], strict=False))
        text = (part if isinstance(part, str) else originals[part] for part in found)
        # A plain text's translation must stay on its line.
        parts = merge([*head, *(text if "\n" in flatten(core) else map_text(text, collapse)), *tail])
        checked = check(source, parts, glossary, self._pair)
        for term in (term for term in checked.terms if term.status in BREACHES):
            message = f'{term.status} term "{term.target}" in the memory\'s translation'
            notices.append(Notice(f"term-{term.status}", message))
        return replace(checked, parts=parts, warnings=tuple(notices))


def _has_codes(parts: Marked, codes: list[Code]) -> bool:
    """Each of them once, well nested, and no other."""
    return len(own := codes_of(parts)) == len(codes) and set(own) == set(codes) and nest(parts) == parts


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
    """A memory's codes are known by their names, and a string's placeholders by their spelling."""
    return code.role, code.name if isinstance(code, Named) and not isinstance(code, Literal) else code.raw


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
