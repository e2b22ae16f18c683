"""Whether a word is used as a noun or as a verb, as far as the function words around it show."""

from enum import Enum, auto

from termweave.languages.compounds import word_set
from termweave.languages.dictionary import listed_lemma
from termweave.languages.words import is_english_verb


class Use(Enum):
    NOUN = auto()
    VERB = auto()
    UNCLEAR = auto()  # the word can be either, and nothing shows which
    UNKNOWN = auto()  # nothing shows which, and nothing says that it can be either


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
_LINKING = word_set("to and or then you it this that which who not also")
_BEFORE_PARTICIPLES = word_set("am is are was were be been being")
# Other languages: the words before a noun, the words before a verb, and the endings that make an infinitive.
_CUES = {
    "fr": (
        word_set("un une des du au aux ce cet cette ces mon ma mes son sa ses votre vos notre nos le la les de chaque"),
        word_set("je j tu il elle on ils elles ne se qui"),
        ("r",),
    ),
    "es": (
        word_set("el la los las un una unos unas del al mi su sus tu este esta de cada"),
        word_set("yo él ella usted ellos ellas se no me te"),
        ("r",),
    ),
}

# Articles, pronouns, prepositions, conjunctions and auxiliaries: no term begins or ends with one.
FUNCTION_WORDS = {
    "en": (_OBJECTS | _BEFORE_NOUNS | _BEFORE_VERBS | _BEFORE_PARTICIPLES)
    | word_set(
        "and or but if so as than that which who what when where why how to not you do does did has have had "
        "there here then also only more most other such same both after before since until up out one"
    ),
    "de": word_set(
        "der die das den dem des ein eine einen einem einer eines kein keine dieser diese dieses diesem diesen "
        "alle jede jeder ich du er sie es wir ihr ihre ihren ihrer sich und oder aber wenn dass als wie ob nicht "
        "nur auch in im an am auf aus bei mit nach von vom vor zu zum zur für über unter um durch ohne bis "
        "ist sind war wird werden wurde wurden sein hat haben kann können muss müssen soll bitte"
    ),
    "fr": _CUES["fr"][0]
    | _CUES["fr"][1]
    | word_set("à en dans sur par pour avec sans et ou mais si que pas nous vous est sont être a ont peut"),
    "es": _CUES["es"][0]
    | _CUES["es"][1]
    | word_set("a en con sin por para sobre y o pero si que como lo es son ser está ha han puede"),
}


def use_of(words: list[str], first: int, last: int, inflected: bool, language: str) -> Use:
    """The use of `words[first : last + 1]`, where `words` are a text's tokens."""
    before = [word.lower() for word in words[max(0, first - 2) : first]]
    earlier, previous = ["", "", *before][-2:]
    opens_clause = not previous or previous in '.!?:;"“„(•*>'
    word = words[last]
    if language == "en":
        following = words[last + 1].lower() if last + 1 < len(words) else ""
        return _english(earlier, previous, word.lower(), following, inflected, opens_clause)
    if language == "de":  # nouns are capitalised
        if opens_clause and first == last and listed_lemma(word.lower(), language):
            return Use.VERB if words[last + 1 : last + 2] == ["Sie"] else Use.UNCLEAR
        if any(word[0].isupper() for word in words[first : last + 1]):
            return Use.NOUN
        return Use.VERB if listed_lemma(word, language) else Use.UNKNOWN
    if language in _CUES:
        before_nouns, before_verbs, infinitives = _CUES[language]
        if previous in before_nouns or previous in before_verbs:
            return Use.NOUN if previous in before_nouns else Use.VERB
        if first == last and any(listed_lemma(word.lower() + ending, language) for ending in infinitives):
            return Use.UNCLEAR
    return Use.UNKNOWN


def _english(earlier: str, previous: str, word: str, following: str, inflected: bool, opens_clause: bool) -> Use:
    if inflected and not word.endswith("s") and word.endswith(("ed", "ing")):
        return Use.VERB
    possessive = earlier == "'" and previous == "s"
    if (previous in _DETERMINERS and not (previous == "this" and inflected)) or previous in _BEFORE_NOUNS or possessive:
        return Use.NOUN
    if previous.isdigit():
        return Use.NOUN
    stems = (word, listed_lemma(word, "en") or word)
    if not any(is_english_verb(stem) for stem in stems):
        return Use.VERB if previous in _BEFORE_VERBS and following in _OBJECTS else Use.UNKNOWN
    if previous in _BEFORE_VERBS or (previous in ("not", "you") and earlier in _BEFORE_VERBS | {"do", "does", "did"}):
        return Use.VERB
    if previous == "to" and not inflected and (not earlier or earlier in _BEFORE_INFINITIVES):
        return Use.VERB
    if following in _OBJECTS and (opens_clause or previous in ("to", "you", "it", "and", "or", "then", ",")):
        return Use.VERB
    if following in _OBJECTS:
        return Use.UNCLEAR
    if following in _BEFORE_PARTICIPLES | {"of", "has", "have"}:
        return Use.NOUN
    return Use.UNCLEAR if _verb_fits(earlier, previous, word.endswith("s") and inflected, following) else Use.NOUN


def _verb_fits(earlier: str, previous: str, ends_in_s: bool, following: str) -> bool:
    """Whether a verb could stand here: in a command, after a linking word, or after a subject that it agrees with."""
    if not previous.isalpha():
        return not ends_in_s or previous == ","
    if previous in _LINKING or previous.endswith("ly"):
        return True
    after_plural = previous.endswith("s") and listed_lemma(previous, "en") != previous
    if ends_in_s:  # "the user books flights", but "delete books" and "the old books."
        return not after_plural and earlier.isalpha() and following.isalpha()
    return after_plural
