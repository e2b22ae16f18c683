"""A text as words with their possible forms, and the clauses that they make."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import regex

from termweave.languages.casing import capitalised
from termweave.languages.slavic.cells import INS, Cells, union
from termweave.languages.slavic.morphology import Form, Kind, Mark, Morphology
from termweave.text.edits import Edit
from termweave.text.subwords import Span

# A quotation or a parenthesis takes no part in the sentence's agreement, so it is one token.
_ASIDE = r"""«[^«»]{0,200}»|„[^„“”]{0,200}[“”]|"[^"]{0,200}"|\([^()]{0,200}\)"""
_PLACEHOLDER = r"%[\d$]*[a-zA-Z@]+|%\d|%\(\w+\)[sd]|\$?\{[^{}]{0,200}\}|#"
_TOKEN = regex.compile(rf"{_PLACEHOLDER}|{_ASIDE}|\d+(?:[.,]\d+)+|\w+(?:-\w+)*(?:-$)?|\S")
_BOUNDARIES = frozenset(',.;:!?…—–-()«»„“”"')
_REACH = 30  # words; nothing agrees over more


@dataclass(frozen=True)
class Word:
    text: str
    span: Span
    analyse: Callable[[], tuple[Form, ...]] = tuple

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        """Most words of a sentence are too far from the term to be asked for them."""
        return self.analyse()

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_boundary(self) -> bool:
        return not self.text or self.text in _BOUNDARIES

    @property
    def is_placeholder(self) -> bool:
        return bool(regex.fullmatch(_PLACEHOLDER, self.text))

    def of(self, *kinds: Kind) -> list[Form]:
        return [form for form in self.forms if form.kind in kinds]

    def cells(self, *kinds: Kind) -> Cells:
        return union(form.cells for form in self.of(*kinds))

    def has(self, marks: Mark) -> bool:
        return any(form.marks & marks for form in self.forms)

    def is_form_of(self, lemma: str) -> bool:
        return any(form.lemma == lemma for form in self.forms)

    def becomes(self, text: str) -> list[Edit]:
        """The edit that gives it another form, if that is one."""
        same = text.replace("ё", "е") == self.lower.replace("ё", "е")
        return [] if same else [(self.span, cased_like(self.text, text))]


_NO_WORD = Word("", (0, 0))


def cased_like(old: str, new: str) -> str:
    return new.upper() if len(old) > 1 and old.isupper() else capitalised(new) if old[:1].isupper() else new


class Parsed:
    """The words of a text. Those from `first` to `last` lie in `span`, and no word crosses its ends."""

    def __init__(self, text: str, morphology: Morphology, span: Span = (0, 0)) -> None:
        self.text, self.morphology = text, morphology
        parts = [list(_TOKEN.finditer(text, *part)) for part in ((0, span[0]), span, (span[1], len(text)))]
        self.first, self.last = len(parts[0]), len(parts[0]) + len(parts[1]) - 1
        tokens = [token for part in parts for token in part]
        following = [token[0] for token in tokens[1:]] + [""] * bool(tokens)
        self.words = [
            Word(token[0], token.span(), partial(self._forms, token[0].lower(), after))
            for token, after in zip(tokens, following, strict=True)
        ]

    def _forms(self, word: str, after: str) -> tuple[Form, ...]:
        language = self.morphology
        if word in language.reflexives and not self._is_preposition_too(word, after):
            return (Form(word, Kind.OTHER),)
        if word in language.prepositions:
            return tuple(Form(word, Kind.PREPOSITION, case) for case in language.prepositions[word])
        if word in language.uninflected:
            return (Form(word, Kind.OTHER),)
        if word[:-1] and word.endswith("-"):  # "PDF-" before the span
            return (Form(word, Kind.ADVERB),)
        return language.likely(word)

    def _is_preposition_too(self, word: str, after: str) -> bool:
        """Czech "se" also means "with"."""
        language = self.morphology
        is_governed = any(form.cells & INS and not form.is_verbal for form in language.likely(after)[:8])
        return word in language.prepositions and is_governed and language.vocalised(word, after) == word

    def __getitem__(self, index: int) -> Word:
        """Past either end there is an empty word."""
        return self.words[index] if 0 <= index < len(self.words) else _NO_WORD

    def ends_clause(self, index: int) -> bool:
        return self[index].is_boundary or self[index].lower in self.morphology.subordinators

    def walk(self, start: int, step: int) -> Iterator[int]:
        """From `start` to the clause's end or beginning."""
        for index in range(start, start + step * _REACH, step):
            if self.ends_clause(index):
                return
            yield index

    def before(self, first: int) -> list[int]:
        """The words of a clause that come before `first`, the nearest first. After a verb, "and" begins a clause."""
        found = list(self.walk(first - 1, -1))
        joints = (place for place, index in enumerate(found) if self[index].lower in self.morphology.coordinators)
        has_verb = self.any_verb(self._up_to_coordinator(self.walk(first, 1)))
        ends = (at for at in joints if (has_verb and self.any_verb(found[at:])) or self.any_verb(found[:at]))
        return found[: next(ends, len(found))]

    def after(self, last: int) -> list[int]:
        """The rest of a clause. Its verb may come after a relative clause or a participle's phrase."""
        found = list(self.walk(last + 1, 1))
        comma = last + 1 + len(found)
        if self[comma].text == "," and not self.any_verb(found) and self.opens_attribute(comma + 1):
            end = comma + 1 + len(list(self.walk(comma + 1, 1)))
            found += self.walk(end + 1, 1) if self[end].text == "," else ()
        return found

    def around(self, first: int, last: int) -> list[int]:
        """The other words of a clause, without a second one that "and" joins to it."""
        before, after = self.before(first), self.after(last)
        own = self._up_to_coordinator(after)
        return [*before, *(own if self.any_verb([*before, *range(first, last + 1), *own]) else after)]

    def _up_to_coordinator(self, indexes: Iterable[int]) -> list[int]:
        found = list(indexes)
        joints = (place for place, index in enumerate(found) if self[index].lower in self.morphology.coordinators)
        return found[: next(joints, len(found))]

    def opens_attribute(self, index: int) -> bool:
        index += bool(self[index].of(Kind.PREPOSITION))
        return bool(self[index].of(Kind.ADJECTIVE))

    def is_verb(self, index: int) -> bool:
        """A word that may be a noun too is taken for one, unless the verb is likelier."""
        word = self[index]
        kinds = (Kind.FINITE, Kind.INFINITIVE, Kind.SHORT, Kind.CONVERB)
        if word.lower in self.morphology.modals:
            return True
        if not word.of(*kinds) or self[index - 1].of(Kind.PREPOSITION):
            return False
        opens = self.ends_clause(index - 1) and word.has(Mark.COMMAND) and not self.first <= index <= self.last
        return opens or word.forms[0].kind in kinds or not word.of(Kind.NOUN, Kind.ADJECTIVE)

    def any_verb(self, indexes: Iterable[int]) -> bool:
        return any(map(self.is_verb, indexes))

    def is_noun(self, index: int) -> bool:
        forms = self[index].forms
        return bool(self[index].of(Kind.NOUN)) and forms[0].kind is not Kind.ADJECTIVE and not self.is_verb(index)

    def noun_after(self, index: int, cells: Cells) -> int | None:
        """The noun that an adjective with these cells stands before."""
        for later in self.walk(index + 1, 1):
            word = self[later]
            if word.cells(Kind.NOUN) & cells and not self.is_verb(later):
                return later
            joins = word.lower in self.morphology.coordinators and self[later + 1].of(Kind.ADJECTIVE)
            if not (word.cells(Kind.ADJECTIVE) & cells or word.of(Kind.ADVERB, Kind.NUMERAL) or joins):
                break
        return None

    def preposition_of(self, index: int) -> int | None:
        """The preposition before a word and its adjectives."""
        for earlier in self.walk(index - 1, -1):
            if not self[earlier].of(Kind.ADJECTIVE, Kind.ADVERB, Kind.NUMERAL):
                return earlier if self[earlier].of(Kind.PREPOSITION) else None
        return None

    def preposition_edits(self, first: int, text: str) -> list[Edit]:
        """A preposition's spelling depends on the next word, which becomes `text`."""
        word = self[first - 1]
        is_same = first != self.first and text[:3].lower() == self[first].lower[:3]
        if not word.of(Kind.PREPOSITION) or is_same:
            return []
        return word.becomes(self.morphology.vocalised(word.lower, text))
