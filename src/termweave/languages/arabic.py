"""Arabic: a word is read by taking off what is joined to it. The dictionary and their patterns give broken plurals."""

import re
from collections.abc import Iterator, Sequence

from termweave.languages.base import memoised, word_set
from termweave.languages.dictionary import listed_forms
from termweave.languages.inflecting import LONGEST_WORD, Inflecting
from termweave.languages.tokens import Token, windows
from termweave.text.subwords import Span

_ARTICLE = "ال"
_ARABIC = re.compile("[\u0621-\u064a]+")
# A conjunction, then a preposition or the mark of the future. The shortest come first.
_PROCLITICS = sorted((first + second for first in ("", *"وف") for second in ("", *"بلكس")), key=len)
_PRONOUNS = word_set("ه ها هم هما هن ك كم كما كن نا ي ني")
# What a word ends in, and what its dictionary form has there.
_Rules = tuple[tuple[str, str], ...]
_NOUN_ENDINGS: _Rules = (
    ("ات$", ""),
    ("ات$", "ة"),
    ("يات$", "ى"),
    ("[وي]ات$", "اة"),
    ("ت(ان|ين|ا|ي)$", "ة"),
    ("(ون|ين|ان|و|ا)$", ""),
    ("(ون|ين)$", "ي"),
)
_BROKEN_PLURALS: _Rules = (
    ("^[أا](..)ا(.)$", r"\1\2"),  # أخطاء
    ("^[أا](.)[وي]ا(.)$", r"\1ا\2"),  # أبواب
    ("^[أا](..)(.)ة$", r"\1ا\2"),  # أجهزة
    ("^(..)و(.)$", r"\1\2"),  # رموز
    ("^(.)وا(..)$", r"\1ا\2"),  # روابط
    ("^(..)ائ(.)$", r"\1ي\2"),  # شرائح
    ("^(..)ائ(.)$", r"\1ا\2"),  # رسائل
    ("^(..)(.)اء$", r"\1ي\2"),  # عملاء
    ("^(..)ا(..)$", r"\1\2"),  # مراجع
    ("^(..)ا(.)ي(.)$", r"\1\2ا\3"),  # مفاتيح
    ("^(..)ا(.)ي(.)$", r"\1\2و\3"),  # مشاريع
    ("^(..)ا(.)ي(.)$", r"\1\2ي\3"),  # تقارير
)
_VERB_PREFIX, _VERB_ENDINGS = "[يتنأا]?", ("", "ت", "نا", "تم", "وا", "و", "ون", "ين", "ان", "ا", "ي", "ن")
_CONJUGATED = re.compile("^[يتنأا]|...ت$")
_WEAK_STEMS: _Rules = (
    ("[يو](.)$", r"ا\1"),
    ("[يو]$", "ى"),
    ("و$", "ا"),
    ("$", "ى"),
    ("^(..)$", r"و\1"),
    ("(.)$", r"ا\1"),
)


def _applied(rules: _Rules, word: str) -> list[str]:
    return [re.sub(pattern, ending, word) for pattern, ending in rules if re.search(pattern, word)]


def _with_any_alef(word: str) -> list[str]:
    """Many leave out the hamza on a word's first letter."""
    return [word, *(alef + word[1:] for alef in "اأإآ")] if word[0] in "اأإآ" else [word]


class Arabic(Inflecting):
    has_proclitics = True
    preposition = re.compile("في|من|إلى|على|عن|مع")
    function_words = word_set(
        "في من إلى على عن مع حتى بين عند و أو ثم لكن أن إن إذا لا لم لن ما قد هل "
        "هو هي هذا هذه ذلك تلك الذي التي كل أي تم يتم"
    )

    def continues_word(self, piece: str) -> bool:
        return super().continues_word(piece) and piece not in _PRONOUNS

    def is_word(self, word: str) -> bool:
        return any(map(self.listed, (word, *self.lemmas(word))))

    def lemma(self, word: str) -> str:
        return next(filter(None, map(self.listed, (word, *self.lemmas(word)))), word)

    @memoised
    def lemmas(self, word: str) -> tuple[str, ...]:
        """A first letter is no proclitic if the word is known with it: وصف is not و and صف."""
        found: list[str] = []
        for proclitic in _PROCLITICS if _ARABIC.fullmatch(word) and len(word) <= LONGEST_WORD else ():
            rest = word.removeprefix(proclitic)
            if not word.startswith(proclitic) or len(rest) < 2:
                continue
            if proclitic.endswith("ل") and rest[0] == "ل" and len(rest) > 2:  # the article has lost a letter, or two
                found += (*self._nouns(rest[1:]), *self._nouns(rest))
            if rest.startswith(_ARTICLE) and len(rest) > 3 and not proclitic.endswith("س"):
                found += self._nouns(rest[2:])
            if not any(map(self.listed, found)) or rest.startswith(_ARTICLE):
                found += self._indefinite(rest, proclitic)
        return tuple(dict.fromkeys(spelling for lemma in found if len(lemma) > 1 for spelling in _with_any_alef(lemma)))

    def _indefinite(self, word: str, proclitic: str) -> Iterator[str]:
        hosts = [word]
        for host in (word.removesuffix(one) for one in sorted(_PRONOUNS) if word.endswith(one)):
            # A pronoun changes the letter before it. The word's own last letter is none: سلك is not سل and ك.
            if len(host) > 1 and (self.listed(word) != word or len(word) - len(host) > 1) and word[-2:] != "وي":
                hosts += (host, *_applied((("ت$", "ة"), ("[ئؤ]$", "ء"), ("ا$", "ى")), host))
        for host in hosts:
            if not proclitic.endswith("س"):
                yield from self._nouns(host)
            if not proclitic.endswith(("ب", "ك")) and (host[0] in "يتنأ" or not proclitic.endswith("س")):
                yield from self._verbs(host)

    def _nouns(self, word: str) -> Iterator[str]:
        """A word that is a lemma itself has no ending: مكتبة is not the feminine of مكتب."""
        yield word
        listed = {self.listed(word), self.listed(_ARTICLE + word)}
        # The dictionary also lists derived nouns under their root's, but تسطير and مسطر are no forms of سطر.
        yield from sorted(lemma for lemma in listed if lemma and (word[0] not in "مت" or lemma[0] == word[0]))
        if word not in listed or word.endswith("ات"):
            yield from _applied((*_NOUN_ENDINGS, ("ة$", "")), word)
            for singular in _applied(_BROKEN_PLURALS, word):
                yield from (singular, singular + "ة", re.sub("ء$", "أ", singular))

    def _verbs(self, word: str) -> Iterator[str]:
        """Only verbs that the dictionary has, since many a noun begins as a conjugated verb does."""
        if self.listed(_ARTICLE + word) == word or (self.listed(word) == word and not _CONJUGATED.search(word)):
            return
        for stem in (word.removesuffix(ending) for ending in _VERB_ENDINGS if word.endswith(ending)):
            for bare in {stem, re.sub(f"^{_VERB_PREFIX}", "", stem)}:
                for sound in ([bare], _applied(_WEAK_STEMS, bare)) if len(bare) > 1 else ():
                    verbs = [first + one for one in sound for first in ("", "أ", "ا") if self._is_verb(first + one)]
                    yield from verbs or (sound if word[0] == "ي" and len(bare) > 2 and sound == [bare] else ())
                    if verbs:
                        break

    @memoised
    def _is_verb(self, word: str) -> bool:
        return any(form[0] in "يت" and form[0] != word[0] for form in listed_forms(word, self.code)) or (
            word[0] == "ت" and self.listed("ي" + word) is not None
        )

    @memoised
    def readings(self, word: str) -> frozenset[str]:
        """A term may have the article where the text has none, and the other way round."""
        lemmas = self.lemmas(word)
        return frozenset({word.casefold(), *lemmas, *(_ARTICLE + lemma for lemma in lemmas)})

    def is_form_of(self, term: Sequence[str], written: Sequence[str], is_noun: bool) -> bool:
        return True

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        """An exact term keeps its own letters, but still takes proclitics."""
        if not any(map(_ARABIC.fullmatch, term)):
            yield from super().find(term, tokens, inflect, keep_case)
            return
        texts = {token.text for token in tokens}
        allowed = [{text for text in texts if self._holds(text, word.casefold(), inflect)} for word in term]
        for first, last in windows([token.text for token in tokens], allowed):
            yield tokens[first].start, tokens[last].end

    def _holds(self, text: str, word: str, inflect: bool) -> bool:
        return word in self.readings(text) and (inflect or text.casefold().endswith(word.removeprefix("ا")))

    def _paradigm(self, word: str) -> list[str]:
        """With and without the article, in the singular and the plurals. Proclitics are left to the model."""
        listed = listed_forms(word, self.code)
        plurals = [form[2:] for form in listed if form.startswith(_ARTICLE) and not form.endswith(("ان", "ين"))]
        return [article + form for form in (word, *plurals) for article in ("", _ARTICLE)]

    @memoised
    def word_forms(self, word: str) -> tuple[str, ...]:
        if not _ARABIC.fullmatch(word) or word.startswith(_ARTICLE):
            return (word,)
        stem = word.lstrip("أا")
        conjugated = ("ي" + stem, "ت" + stem, word + "ت", "ا" + stem) if self._is_verb(word) else ()
        return tuple(dict.fromkeys([*self._paradigm(word), *(one for one in conjugated if word in self.lemmas(one))]))

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        """Adjectives take the article with their noun; of a noun and its genitive, only the genitive does."""
        length = self._group_length(words)
        definite = [(self.word_forms(word)[1:] or [word])[0] for word in words[:length]]
        yield [*definite, *words[length:]] if not any(word.startswith(_ARTICLE) for word in words) else words
        yield [*words[: length - 1], definite[-1], *words[length:]]
        yield from (form for form in self._inflected_at(words, 0) if not form[0].startswith(_ARTICLE))
