"""Spanish stress, and the accents that show it when a word grows or shrinks."""

import re

_BARE, _ACCENTED = str.maketrans("áéíóú", "aeiou"), str.maketrans("aeiou", "áéíóú")
# The vowel of a syllable, with the weak vowels beside it. An accented i or u stands alone.
_NUCLEUS = re.compile("[iuü]*[aeoáéó](?:[iu](?![aeoáéó]))?|[uü]?í|ú|[iuü]?[iu]")


def without_accents(word: str) -> str:
    return word.translate(_BARE)


def stress(word: str) -> int:
    """The place of the stressed vowel; -1 in a word without one."""
    if accent := re.search("[áéíóú]", word):
        return accent.start()
    if not (nuclei := list(_NUCLEUS.finditer(word))):
        return -1
    nucleus = nuclei[-2] if len(nuclei) > 1 and word[-1] in "aeiouns" else nuclei[-1]
    strong = re.search("[aeo]", nucleus[0])
    return nucleus.start() + strong.start() if strong else nucleus.end() - 1


def stressed_at(word: str, place: int) -> str:
    """With an accent only if the rules need one to stress that vowel."""
    bare = without_accents(word)
    return (
        bare
        if place < 0 or stress(bare) == place
        else bare[:place] + bare[place].translate(_ACCENTED) + bare[place + 1 :]
    )


def extended(word: str, ending: str) -> str:
    """The stress stays where it was: "imagen" and "imágenes", "guarde" and "guárdelo"."""
    return stressed_at(word + ending, stress(word)) if ending else word


def shortened(word: str, length: int) -> str:
    return stressed_at(word[:length], place) if (place := stress(word)) < length else word[:length]
