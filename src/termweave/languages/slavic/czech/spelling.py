"""How a Czech stem changes before an ending."""

import re

VOWELS = "aáeéěiíoóuúůyý"
_SOFTENED = {"ch": "š", "ck": "čt", "sk": "št", "k": "c", "h": "z", "g": "z", "r": "ř"}
_HOOKS, _NO_HOOKS = str.maketrans("dtn", "ďťň"), str.maketrans("ďťň", "dtn")
_SHORT = str.maketrans("áéíóýů", "aeioyo")
_LAST_LONG_VOWEL = re.compile(rf"(ou|[áéíóýů])(?=[^{VOWELS}]+(?:en)?$)")


def attach(stem: str, ending: str, is_adjective: bool = False) -> str:
    """An ending that begins with "'" softens the stem. One that begins with "ě" has "e" where spelling demands it."""
    if ending.startswith("'"):
        ending = ending[1:]
        hard = next((one for one in _SOFTENED if stem.endswith(one) and (is_adjective or one[1:] != "k")), None)
        stem = stem.removesuffix(hard) + _SOFTENED[hard] if hard else stem
    if ending.startswith(("ě", "i", "í")):
        stem = stem[:-1] + stem[-1:].translate(_NO_HOOKS)
    if ending.startswith("ě") and not stem.endswith(tuple("dtnbpvfm")):
        ending = "e" + ending[1:]
    return stem + ending


def hooked(stem: str) -> str:
    """The stem of a word such as "sukně", whose softness was written on the vowel."""
    return stem[:-1] + stem[-1:].translate(_HOOKS)


def shortened(stem: str) -> list[str]:
    """The stems that a long vowel may give way to: "stůl" has "stol", and "sníh" has "sněh"."""
    if not (vowel := _LAST_LONG_VOWEL.search(stem)):
        return []
    short = ["u"] if vowel[0] == "ou" else [vowel[0].translate(_SHORT), *"ěe" * (vowel[0] == "í")]
    return [stem[: vowel.start()] + one + stem[vowel.end() :] for one in short]


def without_e(stem: str) -> str:
    """The stem without a fleeting e: "účet" gives "účt"."""
    found = re.fullmatch(rf"(.+)([eě])([^{VOWELS}])", stem)
    return (hooked(found[1]) if found[2] == "ě" else found[1]) + found[3] if found else stem


def with_e(stem: str) -> str:
    """The stem with an e between its last two consonants: "složk" gives "složek"."""
    return attach(stem[:-1], ("ě" if stem[-2:-1] in ("ď", "ť", "ň") else "e") + stem[-1:])
