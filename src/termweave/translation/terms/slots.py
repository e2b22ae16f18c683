"""Where a draft has a term, or the model's own words for it, and what the source says of that place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from termweave.alignment.links import association, words
from termweave.backends.protocol import Backend, Capability
from termweave.decoding import Floats
from termweave.languages.grammar import Gender, Slot, Use
from termweave.text.edits import span_array
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Pin, Sentence
from termweave.translation.repair.drafts import Draft

_LINKED = 0.3  # an association below this is too weak to replace a word by
_BESIDE = 0.12
_LONGEST_ENDING = 3
_PRONOUN_REACH = 20  # source words
_WORD, _HYPHENATED = regex.compile(r"\w+"), regex.compile(r"\w+(?:-\w+)*")


@dataclass(frozen=True)
class Reading:
    """A draft and its source, word by word."""

    draft: Draft
    sentence: Sentence
    backend: Backend

    @cached_property
    def _source(self) -> list[Span]:
        return [(start, end) for start, end in words(self.sentence.text).tolist()]

    @cached_property
    def _target(self) -> list[Span]:
        return [(start, end) for start, end in words(self.draft.text).tolist()]

    @cached_property
    def _links(self) -> Floats:
        """[target words, source words]"""
        return association(self.draft.attention.between(span_array(self._source), span_array(self._target)))

    def _columns(self, pin: Pin) -> list[int]:
        return [index for index, (start, end) in enumerate(self._source) if start < pin.end and pin.start < end]

    def _is_content(self, row: int) -> bool:
        word = self.draft.text[slice(*self._target[row])]
        return word[0].isalpha() and word.lower() not in self.backend.target.function_words

    def own_words(self, pin: Pin) -> Span | None:
        """The words that translate the term, if attention shows them clearly and they stand together."""
        if Capability.ALIGN not in self.backend.capabilities or not self._target:
            return None
        links, columns, source = self._links, self._columns(pin), self.backend.source
        free = [row for row, span in enumerate(self._target) if self._is_content(row) and not self._is_taken(span)]
        texts = {column: self.sentence.text[slice(*self._source[column])].lower() for column in columns}
        needed = [one for one in columns if texts[one].isalnum() and texts[one] not in source.function_words] or columns
        best = [max(free, key=lambda row: links[row, column]) for column in needed if free]
        if not best or any(links[row, columns].sum() < _LINKED for row in best):
            return None
        first, last = min(best), max(best)
        own = {row for row in free if links[row].argmax() in columns and links[row, columns].sum() >= _LINKED}
        while first - 1 in own:
            first -= 1
        while last + 1 in own:
            last += 1
        span = self._whole_words((self._target[first][0], self._target[last][1]))
        between = (row for row in range(first, last + 1) if self._is_content(row))
        is_whole = all(row in best or links[row].argmax() in columns for row in between)
        return span if is_whole and (first == last or self.draft.is_free(span)) else None

    def _is_taken(self, word: Span) -> bool:
        """A compound of which another term is only a part has room for this one."""
        places = self.draft.places.items()
        is_whole = any(
            start <= word[0] and word[1] - end < _LONGEST_ENDING for _, (start, end) in places if end > word[0]
        )
        return is_whole or any(not pin.match for pin, (start, end) in places if start < word[1] and word[0] < end)

    def _whole_words(self, span: Span) -> Span:
        language = self.backend.target
        found = (_HYPHENATED if language.hyphenates_compounds else _WORD).finditer(self.draft.text)
        touched = [one.span() for one in found if language.spaced and one.start() < span[1] and span[0] < one.end()]
        return min(start for start, _ in [span, *touched]), max(end for _, end in [span, *touched])

    def is_other_use(self, pin: Pin, span: Span) -> bool:
        """Whether the source leaves a word's part of speech open, and the draft shows that it isn't the entry's."""
        assert pin.match is not None
        rows = [row for row, (start, end) in enumerate(self._target) if start < span[1] and span[0] < end]
        texts, language = [self.draft.text[slice(*one)] for one in self._target], self.backend.target
        found, wanted = language.use_of(texts, rows[0], rows[-1], inflected=False), pin.entry.use_in(language)
        if pin.match.use is not Use.UNCLEAR or {found, wanted} != {Use.NOUN, Use.VERB}:
            return False
        # Models often turn a verb into a noun, so a noun proves little unless it is a part of a compound.
        return found is Use.VERB or pin.match.doubtful or any(self.slot(pin, "", span, None).joined)

    def slot(self, pin: Pin, term: str, span: Span, gender: Gender | None) -> Slot:
        assert pin.match is not None
        entry, native, source = pin.entry, pin not in self.draft.places, self.backend.source
        span, columns = span if native else self._whole_words(span), self._columns(pin)
        written, inflected = self.sentence.text[pin.start : pin.end], pin.match.inflected
        before, after = self._beside(columns[0], -1), self._beside(columns[-1], 1)
        if written.islower() and self.sentence.text[pin.end :].lstrip()[:2].istitle():
            after = None  # a name follows, as in "the column Price"
        places = ((column, self._translation(column)) for column in range(len(self._source)))
        others = [column for column, place in places if place and span[0] <= place[0] < span[1]]
        return Slot(
            self.draft.text,
            span,
            term,
            native,
            entry.use,
            plural=source.is_plural(written),
            exact=entry.exact or entry.do_not_translate,
            gender=gender,
            joined=(any(one < columns[0] for one in others), any(one > columns[-1] for one in others)),
            pronouns=tuple(self._pronouns(columns[-1], span)),
            share=lambda stretch: self._share(stretch, pin),
            beside=(before, after),
            source_use=pin.match.use,
            inflected=inflected,
            past=inflected and source.is_past(written),
        )

    def _beside(self, column: int, step: int) -> Span | None:
        column += step
        if 0 <= column < len(self._source) and self.sentence.text[slice(*self._source[column])] == "-":
            column += step
        return self._translation(column) if 0 <= column < len(self._source) else None

    def _translation(self, column: int) -> Span | None:
        """The target word for a content word of the source."""
        start, end = self._source[column]
        if place := next((place for pin, place in self.draft.places.items() if pin.start <= start < pin.end), None):
            return place
        word = self.sentence.text[start:end]
        if len(word) < 2 or not word.isalnum() or word.lower() in self.backend.source.function_words:
            return None
        row = int((self._links[:, column] * self._content_weights).argmax())
        return self._target[row] if self._links[row, column] >= _BESIDE else None

    @cached_property
    def _content_weights(self) -> Floats:
        return np.array([0.5 + self._is_content(row) for row in range(len(self._target))], np.float32)

    def source_word(self, span: Span) -> str:
        """The one that a word of the draft translates."""
        row = next(row for row, (_, end) in enumerate(self._target) if span[0] < end)
        return self.sentence.text[slice(*self._source[self._links[row].argmax()])]

    def _pronouns(self, column: int, span: Span) -> list[Span]:
        later = range(column + 1, min(column + _PRONOUN_REACH, len(self._source)))
        texts = {one: self.sentence.text[slice(*self._source[one])].lower() for one in later}
        found = [
            self._target[self._links[:, one].argmax()] for one in later if texts[one] in self.backend.source.pronouns
        ]
        return [one for one in found if one[0] >= span[1] and self.draft.is_free(one)]

    def _share(self, stretch: Span, pin: Pin) -> float:
        between, target = self.draft.attention.between, span_array([stretch])
        own, total = (between(span_array([one]), target).item() for one in (pin.span, (0, len(self.sentence.text))))
        return float(own / max(total, 1e-6))
