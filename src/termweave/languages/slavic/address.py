"""How a text addresses its reader, and how it would with the other formality.

Where the new words must show the reader's gender and the old ones don't, they are masculine, so that a file has one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from termweave.languages.grammar import Address, Formality
from termweave.languages.slavic.agreement import Change
from termweave.languages.slavic.cells import (
    ANY,
    DAT,
    FEMININE,
    GEN,
    MASCULINE,
    NEUTER,
    NOM,
    PLURAL,
    SINGULAR,
    Cells,
    gender_of,
    union,
)
from termweave.languages.slavic.groups import Group, third_persons
from termweave.languages.slavic.morphology import Form, Kind, Mark
from termweave.languages.slavic.parsing import Parsed, cased_like
from termweave.text.edits import Edit


def _second_person(parsed: Parsed, index: int) -> Form | None:
    """The word as a verb that addresses the reader. After a subject it is no command."""
    forms = [form for form in parsed[index].of(Kind.FINITE) if Mark.SECOND in form.marks and not form.guessed]
    if not forms or not parsed.is_verb(index) or third_persons(parsed, index):
        return None
    has_subject = any(parsed[one].of(Kind.PRONOUN) and parsed[one].cells(*Kind) & NOM for one in parsed.before(index))
    is_subordinate = parsed[min(parsed.before(index), default=index) - 1].lower in parsed.morphology.subordinators
    form = min(forms, key=lambda form: (Mark.COMMAND in form.marks) == (has_subject or is_subordinate))
    return None if Mark.COMMAND in form.marks and form.cells & SINGULAR and _is_other_word(parsed, index) else form


def _is_other_word(parsed: Parsed, index: int) -> bool:
    """A singular command is a bare stem, as many nouns, names and adverbs are."""
    word = parsed[index]
    if word.of(Kind.ADVERB, Kind.INFINITIVE, Kind.OTHER) or (word.text.istitle() and parsed.before(index)):
        return True
    if not word.of(Kind.NOUN, Kind.ADJECTIVE, Kind.NUMERAL):
        return False
    is_attribute = parsed.noun_after(index, word.cells(Kind.ADJECTIVE)) is not None
    return is_attribute or parsed[index - 1].text not in ".!?" or parsed.any_verb(parsed.around(index, index))


def _is_determiner(parsed: Parsed, index: int) -> bool:
    """Czech "ty" and "ti", and Polish "ci", also mean "those"."""
    cells = parsed[index].cells(Kind.ADJECTIVE)
    if not cells or any(_second_person(parsed, one) for one in parsed.around(index, index)):
        return False
    is_dative = parsed[index].cells(Kind.PRONOUN) & DAT and parsed.before(index)
    return not is_dative or bool(parsed[index + 1].cells(Kind.NOUN, Kind.ADJECTIVE) & cells)


def _address(parsed: Parsed, index: int, formality: Formality, edits: list[Edit]) -> Address:
    return Address(parsed[index].span, formality, (tuple(edits),) if edits else ())


def _cases(parsed: Parsed, index: int, forms: list[Form]) -> Cells:
    """A pronoun's likeliest case."""
    group, cells = Group(parsed, index, index), union(form.cells for form in forms)
    return NOM if cells & NOM else group.likeliest_case(cells)


@dataclass(frozen=True)
class ByNumber:
    """The plural is the formal address, as in Russian and Czech."""

    pronouns: tuple[str, str]  # informal, then formal
    possessives: tuple[str, str]
    plural_predicates: bool  # the formal "you" takes a plural participle: "вы сохранили", but "uložil jste"

    def find(self, parsed: Parsed) -> Iterator[Address]:
        for index in range(len(parsed.words)):
            if found := self._pronoun(parsed, index) or self._possessive(parsed, index) or self._verb(parsed, index):
                is_formal, edits = found
                yield _address(parsed, index, Formality.MORE if is_formal else Formality.LESS, edits)

    def _pronoun(self, parsed: Parsed, index: int) -> tuple[bool, list[Edit]] | None:
        forms = [form for form in parsed[index].of(Kind.PRONOUN) if form.lemma in self.pronouns]
        if not forms or _is_determiner(parsed, index):
            return None
        is_formal, case = forms[0].lemma == self.pronouns[1], _cases(parsed, index, forms)
        edits = self._other(parsed, index, self.pronouns[not is_formal], Kind.PRONOUN, case)
        return is_formal, edits + (
            _predicates(parsed, index, is_formal) if case == NOM and self.plural_predicates else []
        )

    def _possessive(self, parsed: Parsed, index: int) -> tuple[bool, list[Edit]] | None:
        if not (forms := [form for form in parsed[index].of(Kind.ADJECTIVE) if form.lemma in self.possessives]):
            return None
        is_formal, cells = forms[0].lemma == self.possessives[1], union(form.cells for form in forms)
        if (noun := parsed.noun_after(index, cells)) is not None:
            cells &= parsed[noun].cells(Kind.NOUN)
            cells &= Group(parsed, noun, noun).likeliest_case(cells)
        return is_formal, self._other(parsed, index, self.possessives[not is_formal], Kind.ADJECTIVE, cells)

    def _verb(self, parsed: Parsed, index: int) -> tuple[bool, list[Edit]] | None:
        if not (verb := _second_person(parsed, index)):
            return None
        is_formal = not verb.cells & SINGULAR
        texts = parsed.morphology.inflect(verb, SINGULAR if is_formal else PLURAL)
        edits = parsed[index].becomes(texts[0]) if texts else []
        if is_formal and not self.plural_predicates and verb.lemma == parsed.morphology.copula:
            edits += _predicates(parsed, index, is_formal)  # "uložili jste" is common too
        return is_formal, edits

    def _other(self, parsed: Parsed, index: int, lemma: str, kind: Kind, cells: Cells) -> list[Edit]:
        language, word = parsed.morphology, parsed[index]
        form = next(one for one in language.analyse(lemma) if one.lemma == lemma and one.kind is kind)
        texts = language.inflect(form, cells)
        # After a preposition Czech has the longer pronoun.
        text = max(texts, key=len) if kind is Kind.PRONOUN and parsed[index - 1].of(Kind.PREPOSITION) else texts[0]
        return [(word.span, cased_like(word.text, text) if parsed[index - 1].text in ".!?" else text)]


def _predicates(parsed: Parsed, subject: int, is_formal: bool) -> list[Edit]:
    old, new = (PLURAL, SINGULAR & MASCULINE) if is_formal else (SINGULAR, PLURAL)
    return list(Change(parsed, NOM & old, NOM & new).predicates(subject, subject))


class ByTitle:
    """Polish says "Pan" or "Pani" with the third person, and "proszę" with an infinitive for a command."""

    def find(self, parsed: Parsed) -> Iterator[Address]:
        # A button has the bare command however formal the rest is.
        is_label = not any(word.text in ".!?" for word in parsed.words) or parsed.text.endswith(("...", "…"))
        for index, word in enumerate(parsed.words):
            verb = _second_person(parsed, index)
            if verb and not (is_label and Mark.COMMAND in verb.marks):
                yield _address(parsed, index, Formality.LESS, self._formal_verb(parsed, index, verb))
            elif word.is_form_of("twój"):
                yield _address(parsed, index, Formality.LESS, [(word.span, self._title(parsed, GEN))])
            elif word.is_form_of("ty") and not _is_determiner(parsed, index):
                title = self._title(parsed, _cases(parsed, index, word.of(Kind.PRONOUN)))
                yield _address(parsed, index, Formality.LESS, [(word.span, title)])
            elif word.lower == "proszę" and (edits := self._informal_commands(parsed, index)):
                yield _address(parsed, index, Formality.MORE, edits)
            elif self._is_title(parsed, index):
                yield _address(parsed, index, Formality.MORE, self._informal_title(parsed, index))

    def _reader(self, parsed: Parsed) -> Cells:
        """The gender that a title or a past tense shows."""
        forms = (form for word in parsed.words for form in word.forms[:1])
        is_woman = any(one.lemma == "pani" or (Mark.SECOND in one.marks and not one.cells & ~FEMININE) for one in forms)
        return FEMININE if is_woman else MASCULINE

    def _title(self, parsed: Parsed, case: Cells) -> str:
        noun = parsed.morphology.analyse("pani" if self._reader(parsed) == FEMININE else "pan")[0]
        return parsed.morphology.inflect(noun, case & SINGULAR)[0].capitalize()

    def _formal_verb(self, parsed: Parsed, index: int, verb: Form) -> list[Edit]:
        language, word, before = parsed.morphology, parsed[index], parsed.before(index)
        if Mark.COMMAND in verb.marks:
            is_negated = parsed[index - 1].lower in language.negations
            start = parsed[index - is_negated]
            is_second = any(parsed[one].lower == "proszę" for one in parsed.walk(index - 1, -1))
            infinitive = language.inflect(verb, ANY, Kind.INFINITIVE, Mark.NONE)
            texts = ["proszę " * (not is_second) + "nie " * is_negated + text for text in infinitive[:1]]
            return [((start.span[0], word.span[1]), cased_like(start.text, text)) for text in texts]
        has_subject = any(parsed[one].lower in ("ty", "pan", "pani") for one in before)
        texts = language.inflect(verb, SINGULAR & self._reader(parsed), marks=verb.marks & ~Mark.SECOND)
        return word.becomes(texts[0] + f" {self._title(parsed, NOM)}" * (not has_subject)) if texts else []

    def _informal_commands(self, parsed: Parsed, please: int) -> list[Edit]:
        """The infinitive after "proszę" becomes a command, and so do those that "and" joins to it."""
        language, edits = parsed.morphology, list[Edit]()
        for index in parsed.walk(please + 1, 1):
            start = index - (parsed[index - 1].lower in language.negations)
            is_first = start - 1 == please
            if is_first or (edits and parsed[start - 1].lower in language.coordinators):
                for verb in parsed[index].of(Kind.INFINITIVE)[:1]:
                    first = parsed[please if is_first else start]
                    texts = language.inflect(verb, SINGULAR, Kind.FINITE, Mark.COMMAND | Mark.SECOND)[:1]
                    span = first.span[0], parsed[index].span[1]
                    edits += [(span, cased_like(first.text, "nie " * (start < index) + text)) for text in texts]
        return edits

    def _is_title(self, parsed: Parsed, index: int) -> bool:
        """Before a name it is "Mr" or "Ms", and "państwo" without a capital is a state."""
        word = parsed[index]
        if word.is_form_of("państwo"):
            is_state = parsed[index + 1].cells(Kind.ADJECTIVE) & word.cells(Kind.NOUN) & NEUTER & NOM
            return word.text.istitle() and parsed[index - 1].text not in ".!?" and not is_state
        return (word.is_form_of("pan") or word.is_form_of("pani")) and not parsed[index + 1].text.istitle()

    def _informal_title(self, parsed: Parsed, index: int) -> list[Edit]:
        """A title that is the subject goes, and its verb takes the second person. Others become pronouns."""
        word, language = parsed[index], parsed.morphology
        verbs = [(one, form) for one in (index - 1, index + 1) for form in third_persons(parsed, one)]
        if word.cells(Kind.NOUN) & NOM and verbs:
            at, verb = verbs[0]
            texts = language.inflect(verb, SINGULAR & gender_of(verb.cells), marks=verb.marks | Mark.SECOND)
            span = parsed[min(at, index)].span[0], parsed[max(at, index)].span[1]
            opens = at < index or parsed[index - 1].text in ".!?"
            return [(span, cased_like(parsed[min(at, index)].text * opens, text)) for text in texts[:1]]
        noun = parsed.noun_after(index, parsed[index - 1].cells(Kind.PREPOSITION) or ANY)
        if noun is not None and word.cells(Kind.NOUN) & GEN:
            group, cells = Group(parsed, index, noun), parsed[noun].cells(Kind.NOUN)
            lemma, cells = "twój", cells & group.likeliest_case(cells)
        else:
            lemma, cells = "ty", _cases(parsed, index, word.of(Kind.NOUN))
        form = next(one for one in language.analyse(lemma) if one.lemma == lemma and one.kind is not Kind.NOUN)
        texts = [one.text for one in language.paradigm(form) if one.cells & cells and one.kind is form.kind]
        is_stressed = lemma == "twój" or parsed[index - 1].of(Kind.PREPOSITION)
        text = (max if is_stressed else min)(texts, key=len)
        return [(word.span, cased_like(word.text * (parsed[index - 1].text in ".!?"), text))]
