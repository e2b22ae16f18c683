"""Compounds written as one word, and verbs whose particle can stand apart."""

from collections.abc import Callable
from functools import lru_cache

from termweave.languages.dictionary import listed_lemma

LONGEST_WORD = 64  # anything longer is not analysed


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# What may stand between the parts of a compound, in the languages that write compounds as one word.
LINKS = {
    "de": ("", "s", "es", "n", "en"),
    "lb": ("", "s", "en"),
    "nl": ("", "s", "e", "en"),
    **dict.fromkeys(("da", "nb", "nn", "no", "sv", "is"), ("", "s", "e")),
    **dict.fromkeys(("fi", "et", "hu"), ("",)),
}
PARTICLES = {
    "de": word_set(
        "ab an auf aus bei bereit dar durch ein fehl fern fertig fest fort frei gegenüber her herab heran heraus "
        "herein herunter hervor hin hinauf hinaus hinein hinunter hinzu hoch los mit nach nieder offen sicher statt "
        "teil um unter über voraus vor vorbei wahr weg weiter wieder wiederher zu zurück zusammen zwischen"
    ),
    "nl": word_set("aan af bij door in mee na neer om op over samen terug toe uit vast voor vrij weer weg"),
}
# Affixes that look like words, but make a new word where a compound would keep the old one's meaning.
_AFFIXES = {
    "de": word_set(
        "auf aus bei dar durch ein ent her hin miss mit nach ver vor über wider zer "
        "bar bare baren chen haft heit innen isch keit lein lich ling los nis sam schaft schaften ung "
        "ende enden ender endes ern est ten ter tes"
    ),
    "nl": word_set("aan bij her ont uit ver voor baar heid ing lijk loos schap"),
}
_SHORTEST_PART = 3


def listed_spelling(word: str, language: str) -> str | None:
    """The word as the dictionary has it: as written, else in lower case, else capitalised."""
    return next((text for text in (word, word.lower(), word.capitalize()) if listed_lemma(text, language)), None)


def split_head(word: str, language: str) -> tuple[str, str] | None:
    """A compound as its beginning and its longest listed last part, which is what inflects."""
    if language not in LINKS or len(word) > LONGEST_WORD:
        return None
    for cut in range(_SHORTEST_PART - 1, len(word) - _SHORTEST_PART + 1):
        start, head = word[:cut], word[cut:].lower()
        if language == "de" and word[0].isupper() and (len(head) < 7 or listed_lemma(head.capitalize(), language)):
            head = head.capitalize()  # a noun, unless a long adjective fits: "Benutzerdefiniert"
        # A short word ends many an unrelated one, so it counts only after another word.
        if listed_lemma(head, language) and (len(head) > 4 or is_modifier(start.lower(), language)):
            return start, head
    return None


@lru_cache(maxsize=1 << 13)
def is_modifier(text: str, language: str) -> bool:
    """Whether lower-case `text` can begin a compound: words or verb stems, with their links."""
    if text in _AFFIXES.get(language, ()):
        return False
    stems = [text.removesuffix(link) for link in LINKS[language] if text.endswith(link)]
    if any(_is_part(stem, language) for stem in stems):
        return True
    if len(text) > _SHORTEST_PART and any(listed_spelling(text + ending, language) for ending in ("e", "en")):
        return True
    return _joins_two(text, language, is_modifier)


@lru_cache(maxsize=1 << 13)
def is_head(text: str, language: str) -> bool:
    """Whether lower-case `text` can end a compound."""
    return _is_part(text, language) or _joins_two(text, language, is_head)


def _is_part(text: str, language: str) -> bool:
    long_enough = len(text) >= _SHORTEST_PART
    return long_enough and text not in _AFFIXES.get(language, ()) and listed_spelling(text, language) is not None


def _joins_two(text: str, language: str, is_second: Callable[[str, str], bool]) -> bool:
    cuts = range(_SHORTEST_PART + 1, len(text) - _SHORTEST_PART)
    return any(is_second(text[cut:], language) and is_modifier(text[:cut], language) for cut in cuts)


def split_particle(verb: str, language: str) -> tuple[str, str] | None:
    """A separable verb as its particle and its plain verb: "anlegen" is "an" and "legen"."""
    particles = [particle for particle in PARTICLES.get(language, ()) if verb.startswith(particle)]
    for particle in sorted(particles, key=len, reverse=True):
        rest = verb.removeprefix(particle)
        if len(rest) > _SHORTEST_PART and rest.endswith("n") and listed_lemma(rest, language):
            return particle, rest
    return None
