"""English."""

import re
from collections.abc import Iterable, Iterator, Sequence

from termweave.languages.base import memoised, word_set
from termweave.languages.dictionary import listed_forms
from termweave.languages.grammar import Use
from termweave.languages.inflecting import Inflecting
from termweave.languages.tokens import opens_clause

_DETERMINERS = word_set("a an the my your his her its our their every each any no another some all these those this")
_OBJECTS = _DETERMINERS | word_set("me him us them it")
_BEFORE_NOUNS = word_set("of in on at for from with by per into without about between under over new")
_BEFORE_VERBS = word_set(
    "i we they he she can cannot could may might must shall should will would please let t ll never always"
)
_BEFORE_INFINITIVES = word_set(
    "want wants wanted need needs needed like how able unable order try tries tried have has had going "
    "wish fail fails failed you ready possible forget remember not is"
)
_LINKING = word_set("to and or then you it this that which who not also often sometimes still just now even already")
_THIRD_PERSON = word_set("they them their he him his she her it its")
_BEFORE_PARTICIPLES = word_set("am is are was were be been being")
_AFTER_NOUNS = word_set("is was has does its this as ago left free open total complete")  # of a counted phrase
_UNMARKED_PLURALS = word_set("people percent staff personnel fish sheep aircraft series")
_COUNTED = re.compile(r"(?: [a-z]++){1,5}+(?![(\w-])")


class English(Inflecting):
    has_title_case = True
    pronouns = word_set("it its")
    plurals = (("(?<=[^aeiou])y$", "ies"), ("(s|x|z|ch|sh)$", r"\1es"), ("$", "s"))
    preposition = re.compile("of|in|on|at|to|for|by|with|from|per|up|down|out|off|as")
    function_words = (_OBJECTS | _BEFORE_NOUNS | _BEFORE_VERBS | _BEFORE_PARTICIPLES) | word_set(
        "and or but if so as than that which who what when where why how to not you do does did has have had "
        "there here then also only more most other such same both after before since until up out one"
    )

    def _lemmas(self, word: str, listed: list[str]) -> Iterable[str]:
        """Regular endings count too: the dictionary has "leaves" under one lemma only, and "building" under none."""
        word = word.lower()
        singulars = [stem for stem in (word[:-1], word[:-2], word[:-3] + "y") if self.regular_plural(stem) == word]
        singulars += [word[:-3] + "f", word[:-3] + "fe"] if word.endswith(("lves", "eaves", "ives")) else []
        verbs = []
        if (stem := re.sub("(ed|ing)$", "", word)) != word and len(stem) > 2:
            verbs = [stem + "e", stem, *([stem[:-1]] if stem[-1] == stem[-2] else []), re.sub("i$", "y", stem)]
        if self.listed(word) == word:  # its own lemma, so "news" only looks like a plural
            return [*listed, *list(filter(self.is_verb, verbs))[:1]]
        if self.listed(word):
            undoubled = filter(self.is_verb, verbs[2:3] if stem[-2:] == "ll" else ())  # "cancelled"
            return [*listed, *(stem for stem in singulars if len(stem) > 2 and self.listed(stem)), *undoubled]
        return [*listed, *(stem for stem in singulars + verbs if len(stem) > 2)]

    def is_verb(self, word: str) -> bool:
        if self.listed(word) != word:
            return False
        has_past = any(form.endswith(("ed", "ing")) for form in listed_forms(word, self.code))
        return has_past or any(map(self.listed, (word + "ing", word + word[-1] + "ing")))

    def is_plural(self, words: str) -> bool:
        return any(not (word.endswith("ing") or self.is_past(word)) for word in self._inflected(words))

    def is_past(self, words: str) -> bool:
        inflected = (word for word in self._inflected(words) if not word.endswith(("s", "ing")))
        return any(word.endswith("ed") or (self.is_verb(self.lemma(word)) and word[-3:] != "men") for word in inflected)

    def counts_one(self, before: str, after: str) -> bool:
        """Its noun is singular: "%d new file was", but not "%d file types", "%d file(s)" or "a %d day trial"."""
        phrase = _COUNTED.match(after.lower())
        if not phrase or _DETERMINERS.intersection(before.lower().split()[-1:]):
            return False
        noun = ""
        for word in phrase[0].split():
            if word in ("are", "were", "have") or (word not in _AFTER_NOUNS and self.is_plural(word)):
                return False
            is_function_word = word in self.function_words and word not in ("new", "more", "other")
            if word in _AFTER_NOUNS or is_function_word or (self._is_singular(noun) and self._inflected(word)):
                break
            noun = word
        return self._is_singular(noun)

    def _is_singular(self, word: str) -> bool:
        has_plural = self.listed(self.regular_plural(word)) == word
        return has_plural and word not in _UNMARKED_PLURALS and not self._inflected(word)

    def _inflected(self, words: str) -> list[str]:
        return [word for word in words.lower().split() if set(self.lemmas(word)) - {word}]

    def may_address(self, word: str, bare: bool) -> bool:
        return not self._inflected(word) if bare else word.lower() not in _THIRD_PERSON

    def _kept_stem(self, inflected: str) -> str:
        return inflected

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        return self._inflected_at(words, self._group_length(words) - 1)

    @memoised
    def readings(self, word: str) -> frozenset[str]:
        """No adjective agrees with its noun, so a term's words are lemmas or stand as they are."""
        return frozenset(form.casefold() for form in (word, *self.lemmas(word)))

    def is_form_of(self, term: Sequence[str], written: Sequence[str], is_noun: bool) -> bool:
        """A noun is not found in "accounting", which is a word of its own, nor in "the account named so"."""
        inflected = [form for word, form in zip(term, map(str.lower, written), strict=True) if form != word.lower()]
        return not is_noun or not any(
            self.listed(form) == form or (len(term) > 1 and form.endswith(("ed", "ing"))) for form in inflected
        )

    def use_of(self, words: Sequence[str], first: int, last: int, inflected: bool) -> Use:
        earlier, previous = ["", "", *(word.lower() for word in words[max(0, first - 2) : first])][-2:]
        word, following = words[last].lower(), "".join(words[last + 1 : last + 2]).lower()
        if inflected and word.endswith("ing") and previous in _DETERMINERS:  # "the reporting task"
            return Use.UNKNOWN
        if inflected and (word.endswith("ing") or self.is_past(word)):
            return Use.VERB
        is_determined = previous in _DETERMINERS and not (previous == "this" and inflected)
        if is_determined or previous in _BEFORE_NOUNS or previous.isdigit() or (earlier, previous) == ("'", "s"):
            return Use.NOUN
        if not self.is_verb(word) and not self.is_verb(self.listed(word) or word):
            return Use.VERB if previous in _BEFORE_VERBS and following in _OBJECTS else Use.UNKNOWN
        after_auxiliary = previous in ("not", "you") and earlier in _BEFORE_VERBS | {"do", "does", "did"}
        is_infinitive = previous == "to" and not inflected and (not earlier or earlier in _BEFORE_INFINITIVES)
        if previous in _BEFORE_VERBS or after_auxiliary or is_infinitive:
            return Use.VERB
        if following in _OBJECTS:
            commands = opens_clause(previous) or previous in ("to", "you", "it", "and", "or", "then", ",")
            return Use.VERB if commands else Use.UNCLEAR
        if following in _BEFORE_PARTICIPLES | {"of", "has", "have"}:
            return Use.NOUN
        return Use.UNCLEAR if self._verb_fits(earlier, previous, inflected and word[-1] == "s", following) else Use.NOUN

    def _verb_fits(self, earlier: str, previous: str, ends_in_s: bool, following: str) -> bool:
        """Whether a verb could stand here: in a command, after a linking word, or after a subject that agrees."""
        if not previous.isalpha():
            return not ends_in_s or previous == ","
        if previous in _LINKING or previous.endswith("ly"):
            return True
        after_plural = previous.endswith("s") and self.listed(previous) != previous
        if ends_in_s:  # "the user books flights", but "delete books" and "the old books."
            return not after_plural and earlier.isalpha() and following.isalpha()
        return after_plural
