"""What a draft has at a term's place: how many words, and which part of speech."""

from dataclasses import dataclass
from functools import cached_property

from termweave.languages.grammar import Slot, Use
from termweave.languages.romance.agreement import Agreement, Phrase
from termweave.languages.romance.conjugation import INFINITIVE, PARTICIPLE, Cell
from termweave.languages.romance.morphology import Morphology
from termweave.languages.romance.verbs import VerbContext, cells_of
from termweave.languages.romance.words import Words

# Of its attention, what a word beside the slot must give to the source term, to count as part of its translation.
_OWN_SHARE, _HYPHENATED_SHARE = 0.55, 0.3
_LONGEST_LINK = 3  # words between two that do


def own_words(language: Morphology, words: Words, slot: Slot) -> range:
    """The slot's words and those that belong with them. Empty if a part of a hyphenated word means something else."""
    own = words.within(slot.span)
    first, last = own.start, own.stop - 1
    if not own or not slot.native:
        return own
    while words.is_hyphen(first - 1) and (
        language.is_content(words[first - 2]) or words[first - 2] in language.prefixes
    ):
        first -= 2
    while words.is_hyphen(last + 1) and language.is_content(words[last + 2]) and len(words[last + 2]) > 3:
        last += 2
    added = (words.spans[at] for at in (first, last) if at not in own and len(words[at]) > 1)
    if any(slot.share(span) < _HYPHENATED_SHARE for span in added):
        return range(0)
    return range(_reach(language, words, slot, first, -1), _reach(language, words, slot, last, 1) + 1)


def _reach(language: Morphology, words: Words, slot: Slot, end: int, step: int) -> int:
    """One source word often becomes several, such as "mot de passe"."""
    at = end + step
    while words[at][:1].isalpha() and words.spans[at] not in slot.beside and abs(at - end) <= _LONGEST_LINK:
        word = words[at]
        is_link = language.is_preposition(word) or (
            step > 0 and (word in language.after_verbs or language.is_determiner(word))
        )
        if not is_link:
            if (
                not language.is_content(word)
                or language.is_helping_verb(word)
                or slot.share(words.spans[at]) < _OWN_SHARE
            ):
                break
            end = at
        at += step
    return end


@dataclass(frozen=True)
class Place:
    language: Morphology
    words: Words
    first: int
    last: int

    @cached_property
    def phrase(self) -> Phrase:
        return Agreement(self.language, self.words).phrase(self.first, self.last)

    @cached_property
    def cells(self) -> dict[Cell, str]:
        return cells_of(self.language, self.words[self.first])

    @cached_property
    def is_determined(self) -> bool:
        """Whether a determiner makes a noun of the word. Some are pronouns too: "il la compte"."""
        language, word, previous = self.language, self.words[self.first], self.words[self.first - 1]
        if previous in language.particles and INFINITIVE in self.cells:  # "al guardar"
            return False
        if not self.phrase.readings or previous not in language.clitics:
            return bool(self.phrase.readings)
        before = self.words[self.first - 2]
        is_verb = before in language.negations or before in language.subjects or before in language.clitics
        return not (is_verb or (language.verbs.is_verb(word) and not language.is_also_noun(word)))

    @cached_property
    def has_article(self) -> bool:
        """As its ending."""
        return all(form.definite for _, form in self.language.noun_readings(self.words[self.first]))

    @cached_property
    def is_governed(self) -> bool:
        """Whether a subject pronoun, a negation or another word before it makes a verb of the word."""
        context = VerbContext(self.language, self.words, self.first)
        is_needed = any(cell.tense in context.tenses for cell in self.cells)
        return bool(self.cells) and not self.is_determined and (is_needed or bool(context.person) or context.is_negated)

    @cached_property
    def is_verb(self) -> bool:
        """Beyond doubt."""
        language, word = self.language, self.words[self.first]
        has_plural = word.endswith("s") or self._has_plural
        is_only_verb = language.listed(word) in self.cells.values() and not has_plural
        return self.is_governed or (is_only_verb and not self.is_determined and not self.phrase.adjectives)

    @cached_property
    def _has_plural(self) -> bool:
        plural = self.language.regular_plural(self.words[self.first])
        return plural != self.words[self.first] and self.language.knows(plural)

    @cached_property
    def is_noun(self) -> bool:
        """Of a word where a verb is wanted. One that could be either is a noun in "Sauvegarde du fichier"."""
        language, words = self.language, self.words
        if not self.cells or self.is_determined:
            return True
        stands_alone = not words[self.first + 1].isalpha()
        if INFINITIVE in self.cells or self.is_verb or (PARTICIPLE in self.cells and stands_alone):
            return False
        has_complement = language.apart(words[self.first + 1]).partition(" ")[0] == language.of
        is_heading = words.opens_sentence(self.first) and (has_complement or stands_alone)
        return (is_heading and self._has_plural) or self.follows_preposition

    @cached_property
    def is_adjective(self) -> bool:
        readings = self.language.adjective_readings(self.words[self.first])
        return any(self.language.is_adjective(lemma) for lemma, _ in readings)

    @cached_property
    def follows_preposition(self) -> bool:
        return self.words[self.first - 1] in self.language.prepositions

    @cached_property
    def follows_noun(self) -> bool:
        """Directly, or after a bare preposition."""
        language, words, at = self.language, self.words, self.first - 1 - self.follows_preposition
        if not language.is_content(words[at]) or language.is_prenominal(words[at]) or words.opens_quote(self.first):
            return False
        noun = Place(language, words, at, at)
        is_placed = words.opens_sentence(at) or noun.follows_preposition or noun.has_article
        is_plain_noun = language.knows(words[at]) and not noun.cells and is_placed
        return INFINITIVE not in noun.cells and (noun.is_determined or is_plain_noun)

    def uses(self, native: bool, is_likely_adjective: bool) -> list[Use]:
        """Which of a noun and an adjective can stand here, given what the term more likely is."""
        language, words = self.language, self.words
        word, previous, following = words[self.first], words[self.first - 1], words[self.last + 1]
        precedes_noun = language.is_content(following) and not language.is_helping_verb(following)
        if precedes_noun and native and self.first == self.last and language.is_prenominal(word):
            return [Use.ADJECTIVE]
        if self.is_determined or self.has_article or (precedes_noun and words.opens_sentence(self.first)):
            return [Use.NOUN, Use.ADJECTIVE] if precedes_noun and not native and is_likely_adjective else [Use.NOUN]
        if self.follows_preposition:
            # The model may have written a phrase for an adjective: "de sécurité", "par défaut".
            is_phrase = (
                native and self.follows_noun and (is_likely_adjective or language.apart(previous) != language.of)
            )
            return [Use.NOUN, Use.ADJECTIVE] if is_phrase else [Use.NOUN]
        if not language.adjective_readings(word):
            return [Use.NOUN, Use.ADJECTIVE] if self.follows_noun and is_likely_adjective else [Use.NOUN]
        if language.is_copula(previous) or language.is_adverb(previous):
            return [Use.ADJECTIVE]
        is_linked = language.is_content(previous) and not Place(language, words, self.first - 1, self.first - 1).is_verb
        is_linked |= previous in language.coordinators and bool(language.adjective_readings(words[self.first - 2]))
        if is_likely_adjective and (is_linked or self.is_adjective):
            return [Use.ADJECTIVE]
        return [Use.NOUN, Use.ADJECTIVE] if is_linked else [Use.NOUN]
