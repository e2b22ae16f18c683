"""A term's grammar: which word is its head, which words agree with that one, and which never change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from termweave.languages.slavic.cells import ANY, NOM, PLURAL, SINGULAR, Cells, case_of, gender_of, in_case, union
from termweave.languages.slavic.morphology import Form, Kind, Mark, Morphology

_MOST_VARIANTS = 3


@dataclass(frozen=True, slots=True)
class Phrase:
    morphology: Morphology
    words: Sequence[str]
    at: int  # the head's place
    head: Form
    agreeing: Mapping[int, Form]  # adjectives, and nouns that "and" joins to the head
    reflexive: str = ""  # it isn't among `words`

    @property
    def is_plural(self) -> bool:
        return not self.head.cells & SINGULAR

    def gender(self, number: Cells) -> Cells:
        """That of a few nouns depends on their number."""
        forms = [form for form in self.morphology.paradigm(self.head) if form.kind is self.head.kind]
        is_shared = any(form.cells & number & gender_of(self.head.cells) for form in forms)
        other = next((form.cells for form in forms if form.cells & number & NOM), self.head.cells)
        return gender_of(self.head.cells if is_shared else other)

    def has(self, number: Cells) -> bool:
        return bool(self.morphology.inflect(self.head, number))

    def declined(self, noun: Cells, adjectives: Cells) -> list[str]:
        """The phrase with its noun and its adjectives in these cells, which differ only after a numeral."""
        inflect, choices = self.morphology.inflect, [[word] for word in self.words]
        for index, form in {**self.agreeing, self.at: self.head}.items():
            wanted = adjectives if form.kind is Kind.ADJECTIVE else in_case(form.cells, case_of(noun))
            if index == self.at and form.kind is Kind.NOUN:
                wanted = case_of(noun) & (PLURAL if noun & PLURAL else SINGULAR)
            texts = inflect(form, wanted)[: _MOST_VARIANTS if index == self.at else 1]
            choices[index] = [_spelled_like(self.words[index], text) for text in texts]
        return [" ".join(words) for words in islice(product(*choices), _MOST_VARIANTS)]

    def with_head(self, text: str) -> str:
        head = _spelled_like(self.words[self.at], text)
        return " ".join([*self.words[: self.at], head, *self.words[self.at + 1 :]])

    def inflected(self, cells: Cells, kind: Kind, marks: Mark) -> list[str]:
        return list(map(self.with_head, self.morphology.inflect(self.head, cells, kind, marks)[:_MOST_VARIANTS]))


def _spelled_like(written: str, form: str) -> str:
    """A form with the capitals of the glossary's spelling, and without "ё" if that has "е" for it."""
    pairs = list(zip(written, form, strict=False))
    if any(pair == ("е", "ё") for pair in pairs[: len(written) - 2]):
        form = form.replace("ё", "е")
    return "".join(
        new.upper() if old.isupper() else new for old, new in zip(written.ljust(len(form)), form, strict=False)
    )


def noun_phrase(term: str, morphology: Morphology) -> Phrase | None:
    return next(noun_phrases(term, morphology), None)


def noun_phrases(term: str, morphology: Morphology, gender: Cells = ANY) -> Iterator[Phrase]:
    """Adjectives, a noun in the nominative, more adjectives, and any words that depend on it.

    There are several where the noun has several genders, as "клиент" is a person or a program.
    """
    words = term.split()
    for at, word in enumerate(words):
        if word.lower() in morphology.prepositions:
            break
        earlier = [forms for one in words[:at] if (forms := _nominatives(one, morphology, Kind.ADJECTIVE))]
        is_attribute = words[at + 1 :] and _is_attribute(word, words[at + 1], morphology)
        first: Form | None = None
        for head in () if is_attribute else _heads(word, morphology, gender):
            agreeing = head.cells & NOM
            for forms in earlier:
                agreeing &= _shared(forms)
            if agreeing and (not first or (head.lemma == first.lemma and not (head.rare or head.cells & first.cells))):
                head = replace(head, cells=agreeing & SINGULAR or agreeing)
                first = first or head
                yield Phrase(morphology, words, at, head, dict(_agreeing(words, at, head, morphology)))
        if first:
            return


def _shared(forms: Sequence[Form]) -> Cells:
    return union(form.cells for form in forms)


def _nominatives(word: str, morphology: Morphology, kind: Kind) -> list[Form]:
    return [form for form in morphology.analyse(word) if form.kind is kind and form.cells & NOM]


def _is_attribute(word: str, following: str, morphology: Morphology) -> bool:
    """Of a word that may be a noun too, as in "рабочий стол"."""
    later = [form for kind in (Kind.NOUN, Kind.ADJECTIVE) for form in _nominatives(following, morphology, kind)]
    return bool(_shared(_nominatives(word, morphology, Kind.ADJECTIVE)) & _shared(later) & NOM)


def _heads(word: str, morphology: Morphology, gender: Cells) -> list[Form]:
    """An abbreviation, or a name such as "iPhone", is never declined."""
    if not word.rpartition("-")[2][1:].islower():
        return []
    found = _nominatives(word, morphology, Kind.NOUN)
    if gender != ANY and found:
        found = [form for form in found if form.cells & gender] or [*morphology.as_noun(word.lower(), gender)] or found
    nominatives = [form for form in found if form.cells & NOM]
    return sorted(nominatives, key=lambda form: (form.rare, form.lemma != word.lower(), Mark.VERBAL in form.marks))


def _agreeing(words: Sequence[str], at: int, head: Form, morphology: Morphology) -> Iterator[tuple[int, Form]]:
    for index, word in enumerate(words):
        forms = [form for form in _nominatives(word, morphology, Kind.ADJECTIVE) if form.cells & head.cells]
        if index > at and words[index - 1].lower() in morphology.coordinators:
            forms = forms or [replace(form, cells=form.cells & NOM) for form in _heads(word, morphology, ANY)]
        if forms and index != at:
            yield index, forms[0]
        elif index > at and word.lower() not in morphology.coordinators:
            return


def adjective_phrase(term: str, morphology: Morphology) -> Phrase | None:
    """An adjective, after any adverbs and before any words that depend on it."""
    words = term.split()
    for at, word in enumerate(words):
        if heads := _nominatives(word, morphology, Kind.ADJECTIVE):
            head = min(heads, key=lambda form: (form.rare, not form.cells & NOM & SINGULAR, bool(form.marks)))
            return Phrase(morphology, words, at, head, {})
        if not _is_adverb(word, morphology):
            break
    return None


def verb_phrase(term: str, morphology: Morphology) -> Phrase | None:
    """An infinitive, after any adverbs and before any words that depend on it."""
    words = [word for word in term.split() if word.lower() not in morphology.reflexives]
    reflexive = next((word.lower() for word in term.split() if word.lower() in morphology.reflexives), "")
    for at, word in enumerate(words):
        if heads := [form for form in morphology.analyse(word) if form.kind is Kind.INFINITIVE]:
            return Phrase(morphology, words, at, heads[0], {}, reflexive)
        if not _is_adverb(word, morphology):
            break
    return None


def _is_adverb(word: str, morphology: Morphology) -> bool:
    return word.lower() in morphology.negations or any(form.kind is Kind.ADVERB for form in morphology.analyse(word))
