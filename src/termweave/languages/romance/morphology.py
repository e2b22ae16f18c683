"""What each Romance language declares, and the forms of nouns, adjectives and determiners that follow from it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from termweave.languages.base import memoised
from termweave.languages.grammar import Gender
from termweave.languages.inflecting import LONGEST_WORD, Inflecting
from termweave.languages.romance.conjugation import INFINITIVE, PARTICIPLE, Cell, Conjugation, Tense, longest_ending
from termweave.languages.romance.words import STOPS, Change, Words, plain


class Form(NamedTuple):
    feminine: bool = False
    plural: bool = False
    definite: bool = False  # Romanian joins the article to the word
    oblique: bool = False  # Romanian's genitive and dative

    @property
    def column(self) -> int:
        return self.feminine + 2 * self.plural


FORMS = (Form(), Form(feminine=True), Form(plural=True), Form(feminine=True, plural=True))
Series = tuple[str, ...]  # a word or an ending in each of FORMS
NOTHING: frozenset[str] = frozenset()
NEVER = re.compile("(?!)")


def series(rows: str) -> tuple[Series, ...]:
    return tuple(tuple(row.strip().split("/")) for row in rows.split(","))


class Morphology(Inflecting):
    forms_of_nouns: tuple[Form, ...] = FORMS
    neuters = False  # a noun may change its gender with its number
    determiners: tuple[Series, ...] = ()  # "-" where a form doesn't exist
    oblique_determiners: tuple[Series, ...] = ()
    partitives: tuple[Series, ...] = ()  # as in "one of the files"
    postposed: tuple[Series, ...] = ()  # function words that follow a noun and agree with it
    subject_pronouns: tuple[Series, ...] = ()
    object_pronouns: tuple[Series, ...] = ()
    adjective_endings: tuple[Series, ...] = ()  # of rows for the same masculine, the dictionary chooses
    invariable_ending = NEVER  # of singulars that end as plurals do, many of which the dictionary lacks
    noun_suffix = NEVER  # no adjective has one
    adjective_suffix = NEVER  # few nouns have one
    prenominal = NOTHING  # adjectives that usually stand before their noun
    cardinals = NOTHING  # from two on
    prefixes = NOTHING  # that a hyphen joins to a noun
    masculine_prefixes = NOTHING  # those that make it masculine, as verbs do

    prepositions = NOTHING
    of = "de"
    indefinite_plural = ""  # the article, where it is `of` before an adjective
    contractions: Mapping[str, str] = {}  # a preposition and an article, and the word that they make
    coordinators = NOTHING
    subordinators = NOTHING
    comparing = NOTHING  # as in "marked as read"
    relative_pronouns = NOTHING
    object_relatives = NOTHING  # those after which a participle agrees with the noun
    agreeing_relatives: tuple[Series, ...] = ()
    negations = NOTHING  # before the verb
    after_verbs = NOTHING  # adverbs that stand between a verb and the other words of its term
    adverbs = NOTHING
    adverb_suffix = NEVER
    clitics = NOTHING
    subjects: Mapping[str, int] = {}  # pronouns, and their persons
    drops_subjects = True
    reflexives: tuple[str, ...] = ()  # for each person
    indirect_pronouns: Mapping[str, str] = {}
    stressed_pronouns: Mapping[str, str] = {}  # after a command

    conjugation_class = Conjugation
    copulas = NOTHING  # these three are infinitives; without a conjugation, all their forms
    auxiliaries = NOTHING
    modals = NOTHING
    particles: Mapping[str, tuple[Tense, ...]] = {}  # other words that decide the form of the verb after them
    helping_words = NOTHING  # their commonest forms, which are no other words
    statives = NOTHING  # verbs that are seldom a command
    after_commands = NOTHING  # words that show the one before them to be a verb
    negative_command = Cell(Tense.IMPERATIVE, 2)  # the informal one
    label_form = INFINITIVE  # of a verb on a button
    formal_person = 5
    takes_copula = NOTHING  # verbs whose perfect is made with it, as French reflexive verbs' is
    has_bare_commands = False  # a sentence that begins with a verb in the third person is more likely a command
    informal_words: Mapping[str, list[str]] = {}  # pronouns and possessives, and what may stand for each
    formal_words: Mapping[str, list[str]] = {}

    liaisons: tuple[tuple[str, str, str], ...] = ()  # how words end, how the next begins, and how they end instead
    full_forms: Mapping[str, str] = {}  # undoes them

    @cached_property
    def verbs(self) -> Conjugation:
        return self.conjugation_class(self.code)

    def knows(self, word: str) -> bool:
        return self.listed(word) is not None

    # Sounds

    def before(self, words: str, following: str) -> str:
        """Words as they are written before another: elided, shortened, or as they are."""
        for ending, beginning, instead in self.liaisons:
            if re.match(beginning, plain(following)) and (found := re.search(rf"\b(?:{ending})$", words)):
                return words[: found.start()] + found.expand(instead)
        return words

    def joined(self, *words: str) -> str:
        text = ""
        for word in filter(None, reversed(words)):
            spelled = self.before(word, text)
            text = spelled + " " * (bool(text) and not spelled.endswith(("'", "-"))) + text
        return text

    def respelled(self, word: str, like: str) -> str:
        """A word from the tables, in the spelling conventions of a text."""
        return word.replace("'", "’") if "’" in like else word

    # Nouns

    def noun(self, word: str, form: Form) -> str:
        return self.regular_plural(word) if form.plural else word

    @memoised
    def noun_readings(self, word: str) -> tuple[tuple[str, Form], ...]:
        """The dictionary forms that a noun may come from, with the forms that it would be of them."""
        guesses = [word[:-1], word[:-2], word[:-2] + "l", word[:-3] + "z", self.listed(word) or ""]
        singulars = [one for one in guesses if one != word and len(one) > 1 and self.regular_plural(one) == word]
        if self.listed(word):  # it isn't a plural just because it ends like one
            singulars = [one for one in singulars if self.knows(one) and self.listed(word) != word]
        elif self.invariable_ending.search(word):
            singulars = list(filter(self.knows, singulars))
        found = [(one, form) for one in singulars for form in FORMS if form.plural]
        own = [(word, form) for form in FORMS if self.noun(word, form) == word]
        return tuple(found or own)

    def gender(self, noun: str) -> Gender | None:
        return self.genders.listed(noun) if self.genders else None

    def forms_shown(self, word: str) -> set[Form]:
        """The forms that a noun may be in, as far as it shows them by itself."""
        readings = [(self.gender(lemma), form) for lemma, form in self.noun_readings(word)]
        return {form for gender, form in readings if gender is None or is_feminine(gender, form) == form.feminine}

    def likely_gender(self, noun: str, replaced: set[Form]) -> Gender | None:
        """Of a noun that may have several, as the word that it replaces suggests."""
        return None

    def likely_forms(self, words: Words, start: int, noun: int, forms: set[Form]) -> set[Form]:
        """Of the forms that a noun may be in, those worth trying."""
        return forms

    def genitive_link(self, words: Words, term: Change, form: Form, taken: set[int]) -> list[Change]:
        """Any article that a genitive needs, or ceases to need, after a term."""
        return []

    # Adjectives

    @memoised
    def _adjective_series(self, lemma: str) -> Series:
        ending = longest_ending(lemma, (row[0] for row in self.adjective_endings))
        stem = lemma.removesuffix(ending or "")
        rows = [tuple(stem + one for one in row) for row in self.adjective_endings if row[0] == ending]
        rows = [row if row[2:] else (*row, *map(self.regular_plural, row)) for row in rows] or [(lemma,) * 4]
        return max(rows, key=lambda row: self.knows(row[1]) + self.knows(row[3])) if rows[1:] else rows[0]

    def adjective(self, lemma: str, form: Form) -> str:
        return self._adjective_series(lemma)[form.column]

    @memoised
    def declensions(self, word: str) -> tuple[tuple[str, Form], ...]:
        """Each masculine and form that would give the word, if it were an adjective."""
        word = self.full_forms.get(word, word)
        if not word.isalpha() or len(word) > LONGEST_WORD:
            return ()
        stems = self._bare_forms(word)
        endings = ((row[0], ending) for row in self.adjective_endings for ending in row)
        guesses = (
            one.removesuffix(ending) + first for first, ending in endings for one in stems if one.endswith(ending)
        )
        lemmas = dict.fromkeys(one for one in guesses if len(one) > 1)
        return tuple((one, form) for one in lemmas for form in self.forms_of_nouns if self.adjective(one, form) == word)

    def _bare_forms(self, word: str) -> list[str]:
        """The word, and what is left of it without an ending that the rows of adjectives leave out."""
        return [word, word[:-1]] if word.endswith(("s", "x")) else [word]

    @memoised
    def adjective_readings(self, word: str) -> tuple[tuple[str, Form], ...]:
        """Those of its `declensions` that the dictionary bears out. Any noun of the right shape may be among them."""
        found = [(lemma, form) for lemma, form in self.declensions(word) if self.may_be_adjective(lemma)]
        clear = [(lemma, form) for lemma, form in found if lemma in self.prenominal or self.is_participle(lemma)]
        # "Locale" is more likely the feminine of "local" than a word for both genders.
        return tuple(sorted(clear or found, key=lambda one: not self.varies(one[0])))

    def varies(self, lemma: str) -> bool:
        return self.adjective(lemma, Form(feminine=True)) != lemma

    @memoised
    def may_be_adjective(self, lemma: str) -> bool:
        if lemma in self.prenominal or self.is_participle(lemma):
            return True
        masculine, feminine, plural, feminine_plural = map(self.knows, self._adjective_series(lemma))
        plural |= self.neuters and feminine_plural and self.listed(self._adjective_series(lemma)[1]) == lemma
        return masculine and feminine and (plural or bool(self.adjective_suffix.search(lemma)))

    def is_participle(self, lemma: str) -> bool:
        analyses = self.verbs.analyses(lemma) or (() if self.knows(lemma) else self.verbs.analyses(lemma, True))
        return any(cell == PARTICIPLE for _, cell in analyses)

    def is_adjective(self, lemma: str) -> bool:
        """Whether it is more likely one than a noun."""
        has_suffix = bool(self.adjective_suffix.search(lemma))
        return has_suffix or lemma in self.prenominal or self.is_participle(lemma)

    def is_prenominal(self, word: str) -> bool:
        return any(lemma in self.prenominal for lemma, _ in self.adjective_readings(word))

    # Function words

    def determiner_ending_at(self, words: Words, last: int) -> tuple[int, list[tuple[Series, Form]]]:
        """Its first word, and each way to read it. Where there is none, `last + 1` and no readings."""
        for first in (last - 1, last):
            if first >= 0 and (readings := self._determiner_index.get(" ".join(words.between(first, last + 1)))):
                return first, readings
        return last + 1, []

    @cached_property
    def _determiner_index(self) -> dict[str, list[tuple[Series, Form]]]:
        index = defaultdict(list)
        for row in self.determiners + self.oblique_determiners:
            for form, word in zip(FORMS, row, strict=True):
                for spelling in {word, self.before(word, "arme")} - {"-"}:
                    index[spelling].append((row, form._replace(oblique=row in self.oblique_determiners)))
        return index

    def is_determiner(self, word: str) -> bool:
        return word in self._determiner_index

    def is_preposition(self, word: str) -> bool:
        """Also where it has merged with an article."""
        return word in self.prepositions or word in self.contractions.values()

    @memoised
    def is_adverb(self, word: str) -> bool:
        if word in self.adverbs or not (suffix := self.adverb_suffix.search(word)):
            return word in self.adverbs
        # French nouns end in -ment too: they have a plural, or come from a verb.
        stem = word[: suffix.start()]
        is_from_adjective = any(self.is_adjective(lemma) for lemma, _ in self.adjective_readings(stem))
        is_from_verb = self.verbs.is_verb(stem + "r") or stem.endswith("isse")
        return not self.knows(word + "s") and (is_from_adjective or not is_from_verb)

    def is_content(self, word: str) -> bool:
        return word.isalpha() and word not in self.function_words and not self.is_adverb(word)

    def is_impersonal(self, words: Words, at: int) -> bool:
        """Whether a subject pronoun stands for nothing, as in "il faut"."""
        return False

    def other_address(self, words: Words, at: int, others: list[str]) -> list[str] | None:
        """Which of the words may stand for this one, in the other way of address. None if it addresses no one."""
        return others

    # Verbs

    @memoised
    def forms_of_verbs(self, infinitives: frozenset[str]) -> frozenset[str]:
        return infinitives.union(*(self.verbs.paradigm(verb).values() for verb in infinitives))

    def is_copula(self, word: str) -> bool:
        return word in self.forms_of_verbs(self.copulas)

    def is_auxiliary(self, word: str) -> bool:
        return word in self.forms_of_verbs(self.auxiliaries)

    def is_modal(self, word: str) -> bool:
        return word in self.forms_of_verbs(self.modals)

    def is_helping_verb(self, word: str) -> bool:
        return self.is_copula(word) or self.is_auxiliary(word) or self.is_modal(word)

    def finite_cells(self, word: str) -> list[tuple[str, Cell]]:
        return [(verb, cell) for verb, cell in self.verbs.analyses(word) if cell.person]

    def split_verb(self, term: str) -> tuple[str, bool, str]:
        """A term's infinitive, whether it is reflexive, and the words after it."""
        words = plain(term).replace("'", "' ").split() or [""]
        is_reflexive = len(words) > 1 and self.full_forms.get(words[0], words[0]) in self.reflexives[2:3]
        verb = words[is_reflexive]
        return verb, is_reflexive, term[plain(term).index(verb, len(words[0]) * is_reflexive) + len(verb) :].strip()

    def as_object(self, words: Words, at: int) -> list[Change] | None:
        """Makes the complement of a noun the object of a verb. None if there is something else at this place."""
        if words[at] in STOPS:
            return []
        of, _, article = self.apart(words[at]).partition(" ")
        if of != self.of:
            return None
        if not article and not self.is_determiner(words[at + 1]):
            is_plural = all(form.plural for _, form in self.noun_readings(words[at + 1]))
            if self.indefinite_plural and not is_plural:
                return None
            article = self.indefinite_plural
        return [Change(at, at, article)]

    def apart(self, word: str) -> str:
        """A word without its elision or contraction: "de le" for "du"."""
        pairs = (pair for pair, merged in self.contractions.items() if merged == word)
        return next(pairs, self.full_forms.get(word, word))

    def is_also_noun(self, infinitive: str) -> bool:
        plural = self.regular_plural(infinitive)
        return self.knows(plural) and not self.verbs.analyses(plural)

    def is_light_verb(self, term: str) -> bool:
        """Whether a noun in the term is the verb's object: "iniciar sesión"."""
        return self.is_content(plain(self.split_verb(term)[2].partition(" ")[0]))

    def is_polite_phrase(self, words: list[str]) -> bool:
        """Whether the words end in "please", after which a command may stand."""
        return " ".join(words[-2:]) in ("por favor", "vous plaît", "vă rugăm", "vă rog", "te rog")

    def with_reflexive(
        self, words: Words, at: int, verb: str, clitics: str, cell: Cell, person: int
    ) -> tuple[str, list[Change]]:
        """A verb for the place `at`, with a reflexive pronoun; which may have to stand before other words."""
        pronoun, start = self.reflexives[person - 1], at
        while words[start - 1] in self.clitics - set(self.subjects):
            start -= 1
        is_negated = words[start - 1] in self.negations
        if cell.tense is Tense.IMPERATIVE and not is_negated:
            return f"{verb}-{self.stressed_pronouns.get(pronoun, pronoun)}", []
        if start == at:
            return self.joined(pronoun, verb), []
        return verb, [Change(start, start, self.joined(pronoun, self.full_forms.get(words[start], words[start])))]

    def person_of_auxiliary(self, word: str) -> int | None:
        persons = {cell.person for verb, cell in self.finite_cells(word) if verb in self.auxiliaries | self.copulas}
        return 3 if 3 in persons else min(persons, default=None)

    def other_auxiliary(self, word: str, person: int) -> str:
        """The copula for the auxiliary, and the other way round."""
        return word

    def spellings_of_verb(self, infinitive: str) -> Iterator[str]:
        forms = self.verbs.paradigm(infinitive)
        yield from forms.values()
        yield from (self.adjective(forms[PARTICIPLE], form) for form in FORMS if PARTICIPLE in forms)


def is_feminine(gender: Gender, form: Form) -> bool:
    """A Romanian neuter is masculine in the singular and feminine in the plural."""
    return gender is Gender.FEMININE or (gender is Gender.NEUTER and form.plural)
