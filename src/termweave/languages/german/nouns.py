"""Puts a German noun or adjective in another's place, and makes its phrase and pronouns agree."""

from collections.abc import Iterator
from itertools import product

from termweave.languages.base import word_set
from termweave.languages.casing import capitalised
from termweave.languages.german.clauses import COPULAS, SUBJECTS, SUBORDINATORS, Words
from termweave.languages.german.compounds import Compound
from termweave.languages.german.declension import (
    ACCUSATIVE,
    CASES,
    CONTRACTIONS,
    DATIVE,
    DETERMINERS,
    FEMININE,
    GENITIVE,
    NOMINATIVE,
    PERSONAL,
    PREPOSITIONS,
    RELATIVE,
    Determiner,
    Features,
    Nouns,
    adjective_ending,
    declined,
    is_determiner,
)
from termweave.languages.german.words import ADJECTIVE_ENDINGS, GermanWords
from termweave.languages.grammar import Fitting, Gender, Slot
from termweave.text.edits import Edit

_BETWEEN_ADJECTIVES = word_set(", und oder sehr")
_THINGS = word_set("es dies sie \ufffc")  # they may be a clause's subject
_GENDER_OF_ENDING = {"er": Gender.MASCULINE, "es": Gender.NEUTER}
_MISMATCH = 2.0  # a word of the phrase that doesn't show these features
_IMPOSSIBLE = 6.0
_CLOSE = 1.5  # readings this near to the best one are left to the model


class NounPhrase:
    """What stands before a noun: a preposition, a determiner and adjectives."""

    def __init__(self, words: Words, noun: int, lexicon: GermanWords) -> None:
        self._lexicon = lexicon
        self.words, self.adjectives, index = words, dict[int, str](), noun - 1
        while index >= 0 and not is_determiner(words[index]) and words.small(index) not in PREPOSITIONS:
            word = words.small(index)
            if word.islower() and (ending := lexicon.adjective_ending(word)) and not self._is_verb(index, lexicon):
                self.adjectives[index] = ending
            elif not (word in ('"', "„") or word.isdigit() or self._qualifies(index, lexicon)):
                break
            index -= 1
        self.determiner: int | None = (
            index if is_determiner(words[index]) or words.small(index) in CONTRACTIONS else None
        )
        if words[index] == "sein" and not self.adjectives and words[index - 1].islower() and index + 1 < noun:
            self.determiner = None
        self.start = index if self.determiner is not None else min(self.adjectives, default=noun)
        self._contracted = CONTRACTIONS.get(words.small(index))
        before = index if self._contracted or self.determiner is None else index - 1
        self.preposition = before if words.small(before) in PREPOSITIONS else None
        self.article = self._contracted[1] if self._contracted else words[index].lower()

        is_listed = (
            self.determiner is None and words[self.start - 1] in ("und", "oder") and words[self.start - 2].istitle()
        )
        self._conjunct = NounPhrase(words, self.start - 2, lexicon) if is_listed else None

    def _is_verb(self, index: int, lexicon: GermanWords) -> bool:
        word = self.words.small(index)
        return word in lexicon.function_words or (word.endswith("en") and not lexicon.listed(word[:-1] + "m"))

    def _qualifies(self, index: int, lexicon: GermanWords) -> bool:
        """An adverb or a conjunction inside the phrase: "eine neu angelegte", "die alte oder neue"."""
        word, before = self.words[index], self.words.small(index - 1)
        if index + 1 not in self.adjectives or not (word.islower() or word == ","):
            return False
        if word in _BETWEEN_ADJECTIVES and before.islower() and lexicon.adjective_ending(before):
            return True
        return word not in (",", "und", "oder") and (is_determiner(before) or before in CONTRACTIONS)

    def determiners(self) -> list[Determiner | None]:
        found: list[Determiner | None] = [one for one in DETERMINERS if self.article in one.values()]
        return found if self.determiner is not None else [None]

    def mismatches(self, features: Features, determiner: Determiner | None) -> int:
        if determiner and determiner.get(features) != self.article:
            return 1 + any(ending not in ("e", "en") for ending in self.adjectives.values())
        return any(ending != adjective_ending(features, determiner) for ending in self.adjectives.values())

    def case_penalty(self, case: int, noun: int) -> float:
        words = self.words
        if self.preposition is not None:
            cases = PREPOSITIONS[words.small(self.preposition)]
            is_conjunction = words.small(self.preposition) in ("um", "ohne", "während", "seit") and case <= ACCUSATIVE
            return 0.3 * cases.index(case) if case in cases else 1.0 if is_conjunction else _IMPOSSIBLE
        if other := self._conjunct:  # "mit einer Datei oder einem Ordner"
            readings = product((*Gender, None), other.determiners())
            mismatches = min(other.mismatches(Features(case, gender), one) for gender, one in readings)
            return other.case_penalty(case, noun) + _MISMATCH * mismatches
        after_noun = words.is_noun(self.start - 1)
        if case == GENITIVE:
            return -0.8 if after_noun and self.determiner is not None else 2.5
        return 1.8 if case == DATIVE else self.role_penalty(case, self.start)

    def role_penalty(self, case: int, start: int) -> float:
        """Whether the clause lacks a subject or an object."""
        words, clause = self.words, self.words.clause(start)
        if words[start - 1] == "als" or words.has(clause, COPULAS - {"werde", "wirst"}):
            has_subject = words.has(clause, SUBJECTS) and words.has(clause, word_set("werden wird"))
            return 0.5 if has_subject else 1.7 * (case == ACCUSATIVE)
        last = words[clause[-1]]
        is_infinitive = words[clause[-1] - 1] == "zu" or (last.islower() and last.endswith("n") and "zu" in last[2:])
        is_label = (
            last.islower() and last.endswith("n") and not words.is_subordinate(clause) and words[clause.stop] != "."
        )
        if words.has(clause, SUBJECTS | {"gibt"}, but=start) or is_infinitive or is_label:
            return 1.7 * (case == NOMINATIVE)
        if start == clause.start or words.small(start - 1) in SUBORDINATORS:
            return (0.3 if words[start - 1] == "," else 1.7) * (case == ACCUSATIVE)
        earlier = (one for one in range(clause.start, start) if words.is_noun(one) or words.small(one) in _THINGS)
        has_subject = any(NounPhrase(words, one, self._lexicon).preposition is None for one in earlier)
        opens_with_verb = words.is_verb(words.small(clause.start)) and words[clause.stop] != "?"
        return 1.7 * (case == NOMINATIVE) if has_subject or opens_with_verb else 0.5 * (case == ACCUSATIVE)

    def agreeing(self, features: Features, determiner: Determiner | None) -> Iterator[Edit]:
        words, ending = self.words, adjective_ending(features, determiner)
        for index, old in self.adjectives.items():
            yield (words.spans[index][1] - len(old), words.spans[index][1]), ending
        if determiner and self.determiner is not None and determiner[features] != self.article:
            first, text = self.determiner, determiner[features]
            if self.preposition is not None:
                preposition = CONTRACTIONS.get(small := words.small(self.preposition), (small,))[0]
                short = [one for one, two in CONTRACTIONS.items() if two == (preposition, text)]
                if self._contracted or (short and text != "das"):
                    first, text = self.preposition, next(iter(short), f"{preposition} {text}")
            yield (
                (words.spans[first][0], words.spans[self.determiner][1]),
                capitalised(text) if words[first][0].isupper() else text,
            )


class NounFitter:
    def __init__(self, slot: Slot, words: Words, compound: Compound, lexicon: GermanWords, nouns: Nouns) -> None:
        self._slot, self._words, self._compound, self._lexicon, self._nouns = slot, words, compound, lexicon, nouns
        self._own = words.within(compound.span)
        self._term = slot.term.split()
        self._head = nouns.head_index(self._term) or 0
        own_head = nouns.head_index([words[index] for index in self._own]) or 0
        self._own_noun = compound.own or words[self._own[own_head]].rpartition("-")[2]
        first = next(
            index for index in self._own if index == self._own[own_head] or not lexicon.adjective_ending(words[index])
        )
        while compound.before.endswith("-") and words.is_noun(first - 1) and not words.opens(first - 1):
            first -= 1  # a name of several words: "die Client Hello-Nachricht"
        self._phrase = NounPhrase(words, first, lexicon)

    def fittings(self) -> Iterator[Fitting]:
        slot, noun = self._slot, self._term[self._head]
        endings = [self._lexicon.adjective_ending(word) for word in self._term[: self._head]]
        given = next((_GENDER_OF_ENDING[one] for one in endings if one in _GENDER_OF_ENDING), None)
        # "Spalte" is also the plural of "Spalt", so such endings count only beside a plural source.
        is_plural = (
            not given
            and self._nouns.is_plural(noun)
            and (noun[-1] not in "erl" or (slot.plural and not slot.inflected))
        )
        self._is_plural = is_plural
        gender = given or (FEMININE if "e" in endings else slot.gender)
        readings = sorted(self._readings(is_plural), key=lambda reading: reading[0])
        if slot.native and is_plural and readings[0][1].gender:
            return  # the verb would have to change too
        found: list[Fitting] = []
        for penalty, own, determiner in (one for one in readings if one[0] <= readings[0][0] + _CLOSE):
            for new in [None] if own.gender is None else [gender] if gender else list(Gender):
                features = Features(own.case, new)
                if not (is_plural and new) and (not determiner or features in determiner):
                    found += self._fitted(own, features, determiner, gender or new, penalty)
        sure = readings[0][0] < _IMPOSSIBLE - 2 and (
            gender or len({(one.term, one.others) for one in found}) == 1 or not readings[0][1].gender
        )
        yield from (Fitting(one.term, one.others, bool(sure), one.penalty) for one in found)

    def _readings(self, is_plural: bool) -> Iterator[tuple[float, Features, Determiner | None]]:
        """Each case, gender and number that the words in place may have, with a penalty."""
        slot, phrase, nouns, own = self._slot, self._phrase, self._nouns, capitalised(self._own_noun)
        # The dictionary has one lemma for a word, and "Patrone" is not always the plural of "Patron".
        lemmas = {lemma if (lemma := self._lexicon.lemma(own))[:1].isupper() else own, *[own] * own.endswith("e")}
        for lemma, case, gender, determiner in product(sorted(lemmas), CASES, (*Gender, None), phrase.determiners()):
            prior = nouns.prior(lemma)
            features = Features(case, gender)
            penalty = phrase.case_penalty(case, self._own[-1])
            mismatches = phrase.mismatches(features, determiner) if not determiner or features in determiner else 3
            is_other_number = (gender is None) != (slot.plural or is_plural)
            if slot.native:
                is_own_form = nouns.form(lemma, features, gender) in (
                    own,
                    own.removesuffix("es") + "s",
                    own[:-1] + "es",
                )
                penalty += _MISMATCH * (2 * mismatches + (not is_own_form and self._lexicon.is_word(own)))
                penalty += 1.6 * is_other_number + (1.6 * (max(prior.values()) - prior[gender]) if gender else 0)
            else:
                penalty += 1.0 * mismatches + _IMPOSSIBLE * is_other_number
            yield penalty, features, determiner

    def _fitted(
        self, own: Features, new: Features, determiner: Determiner | None, gender: Gender | None, penalty: float
    ) -> Iterator[Fitting]:
        start, end = span = self._compound.span
        text = self._compound.joined(self._inflected(new, determiner, gender))
        text = capitalised(text) if self._words.opens(self._own[0]) and self._slot.text[start].isupper() else text
        before = [edit for edit in self._phrase.agreeing(new, determiner) if not start <= edit[0][0] < end]
        for after in self._pronouns(own.gender, new.gender) if own.gender and new.gender else [()]:
            changes = (edit for edit in (*before, *after) if self._slot.text[slice(*edit[0])] != edit[1])
            yield Fitting((span, text), tuple(changes), penalty=penalty)

    def _inflected(self, features: Features, determiner: Determiner | None, gender: Gender | None) -> str:
        if self._slot.exact:
            return self._slot.term
        words, ending = list(self._term), adjective_ending(features, determiner)
        for index, word in enumerate(words[: self._head]):
            if old := self._lexicon.adjective_ending(word):
                words[index] = word[0].lower() + word[1:].removesuffix(old) + ending
        start, hyphen, noun = words[self._head].rpartition("-")
        if (old := self._lexicon.adjective_ending(noun)) and noun.removesuffix(old) + "em" in self._lexicon.word_forms(
            noun
        ):
            noun = noun.removesuffix(old) + ending  # "ein Angestellter", "der Angestellte"
        elif (
            determiner or self._phrase.adjectives or self._head or not features.gender
        ):  # a bare singular has no ending
            noun = self._nouns.form(noun, features, gender, self._is_plural)
        words[self._head] = start + hyphen + noun
        return " ".join(words)

    def _pronouns(self, old: Gender, new: Gender) -> Iterator[tuple[Edit, ...]]:
        """Each way to make the relative pronoun and the personal ones agree."""
        words, after, options = self._words, self._own.stop, list[list[Edit]]()
        relative = after + 1 + (words[after + 1] in PREPOSITIONS)
        if (
            words[after] == ","
            and words.is_subordinate(words.clause(relative))
            and words[words.clause(relative)[-1]].islower()
        ):
            options.append(self._changed(relative, RELATIVE, old, new))
            options.append(
                self._changed(relative, next(one for one in DETERMINERS if "welche" in one.values()), old, new)
            )
        for index in (words.within(span)[0] for span in self._slot.pronouns):
            nearer = any(words[one].istitle() and words[one] not in SUBJECTS for one in range(after, index))
            is_object = words[index] == "es" and words[index - 1] == "Sie"  # a weak model's word for any "it"
            changed = self._changed(index, PERSONAL, Gender.NEUTER if is_object else old, new)
            stems = ["ihr" if gender is FEMININE else "sein" for gender in (old, new)]
            if words[index].startswith(stems[0]) and words[index + 1][:1].isalpha() and not changed:
                changed = [(words.spans[index], words[index].replace(stems[0], stems[1], 1))]
            options.append(changed + [(words.spans[index], words[index])] * (nearer and bool(changed)))
        return product(*filter(None, options))

    def _changed(self, index: int, table: dict[Features, str], old: Gender, new: Gender) -> list[Edit]:
        words = self._words
        olds = [old] if self._slot.native else list(Gender)
        cases = sorted({one.case for one, word in table.items() if word == words[index] and one.gender in olds})
        if words[index - 1] in PREPOSITIONS:
            cases = [case for case in cases if case in PREPOSITIONS[words[index - 1]]]
        elif cases[:2] == [NOMINATIVE, ACCUSATIVE]:
            cases = [case for case in cases[:2] if self._phrase.role_penalty(case, index) < _CLOSE]
        return [(words.spans[index], table[Features(case, new)]) for case in cases]


def fit_adjective(slot: Slot, words: Words, lexicon: GermanWords) -> Iterator[Fitting]:
    """It takes the ending of the model's own adjective. Without one, any that the determiner allows."""
    own, term = words.within(slot.span), slot.term
    word, declined_stem = words.small(own[-1]), lexicon.adjective_stem(term)
    stem = term[: len(declined_stem)] if declined_stem else term
    noun = next(
        one
        for one in range(own.stop, len(words) + 1)
        if not lexicon.adjective_ending(words[one]) or not words[one].islower()
    )
    before_noun = (words[noun][:1].isupper() and words[noun] not in SUBJECTS) or words[noun] == "\ufffc"
    is_adjective = before_noun or lexicon.adjective_stem(word)
    if not word.islower() or (slot.native and (any(slot.joined) or not is_adjective)):
        return
    endings = [next((one for one in ADJECTIVE_ENDINGS if word.endswith(one) and before_noun), "")]
    if before_noun and not (slot.native and endings[0]):
        phrase = NounPhrase(words, own[0], lexicon)
        endings = sorted(
            {
                adjective_ending(features, determiner)
                for determiner, features in product(phrase.determiners(), PERSONAL)
                if (not determiner or features in determiner) and not phrase.mismatches(features, determiner)
            }
        )
    for ending in endings:
        text = term if slot.exact else declined(stem[0].lower() + stem[1:], ending)
        yield Fitting((slot.span, capitalised(text) if words[own[0]][0].isupper() else text))
