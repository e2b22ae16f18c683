"""All that termweave knows of particular languages. `language_of` is the way in."""

from functools import lru_cache
from importlib import import_module

from termweave.languages.base import Language
from termweave.languages.codes import base
from termweave.languages.dictionary import has_dictionary

__all__ = ["Language", "language_of"]

# Each class, and the languages that it serves. A module is imported when its first language is asked for.
_CLASSES = {
    "english.English": "en",
    "german.German": "de",
    "compounding.Dutch": "nl",
    "compounding.Luxembourgish": "lb",
    "compounding.Nordic": "da nb nn no sv is",
    "compounding.Compounding": "et hu",
    "finnish.Finnish": "fi",
    "romance.french.French": "fr",
    "romance.spanish.Spanish": "es",
    "romance.romanian.Romanian": "ro",
    "romance.others.Portuguese": "pt",
    "romance.others.Italian": "it",
    "romance.others.Catalan": "ca",
    "romance.others.Galician": "gl",
    "slavic.load_russian": "ru",
    "slavic.load_polish": "pl",
    "slavic.load_czech": "cs",
    "unspaced.Chinese": "zh yue",
    "unspaced.Unspaced": "th lo km my bo",
    "japanese.Japanese": "ja",
    "korean.Korean": "ko",
    "arabic.Arabic": "ar",
}
_BY_CODE = {code: name for name, codes in _CLASSES.items() for code in codes.split()}


@lru_cache(maxsize=1 << 10)
def language_of(tag: str) -> Language:
    """Regional variants share one object. A language without a class gets its dictionary's forms, if it has one."""
    if (code := base(tag)) != tag:
        return language_of(code)
    default = "inflecting.Inflecting" if has_dictionary(code) else "base.Language"
    module, name = _BY_CODE.get(code, default).rsplit(".", 1)
    language: Language = getattr(import_module(f"{__name__}.{module}"), name)(code)
    return language
