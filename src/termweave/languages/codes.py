"""Language codes and names as people write them: "de", "DE", "de_AT", "deu", "German", "Deutsch"."""

import re
from functools import cache

from termweave.errors import InputError

_TAG = re.compile(r"([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{2,8})*)")
SEVERAL_SCRIPTS = ("zh", "sr")  # one variant of these can't stand in for another


def base(code: str) -> str:
    """The language without its region or script: "pt" for "pt-BR"."""
    return re.split("[-_]", code)[0].lower()


def is_common(code: str) -> bool:
    """Whether the language has so many speakers that a word spelled like its code is likely to mean it."""
    from termweave.languages import language_of

    return language_of(code).has_dictionary or not language_of(code).spaced or code in ("ko", "vi")


def english_name(code: str) -> str:
    return _english_names().get(base(code), code)


def recognise(text: str) -> str | None:
    """The tag in its usual spelling ("pt-BR", "zh-Hans") for a code or an English name; None for anything else."""
    from babel.core import get_global
    from babel.localedata import exists

    text = text.strip()
    if tag := _TAG.fullmatch(text):
        language = tag[1].lower()
        # Looking for a locale's file is much quicker than loading the list of names.
        listed = len(language) == 2 and exists(language)
        if not listed and language not in _english_names():
            language = base(get_global("language_aliases").get(language, language))
        if listed or language in _english_names():
            subtags = re.findall(r"[^-_]+", tag[2])
            return "-".join([language, *(part.title() if len(part) == 4 else part.upper() for part in subtags)])
    return next((code for code, name in _english_names().items() if name.casefold() == text.casefold()), None)


def normalise(text: str) -> str:
    if (code := recognise(text)) is None:
        raise InputError(f"unknown language {text!r}; use a code such as en, de or pt-BR")
    return code


@cache
def _english_names() -> dict[str, str]:
    from babel import Locale

    return {code: name for code, name in Locale("en").languages.items() if "_" not in code}
