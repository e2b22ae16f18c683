"""What the labels in glossary files mean: languages, statuses, parts of speech and genders."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.languages.codes import base, recognise

_PARTS_OF_SPEECH = {
    "noun": "n|nn|nouns?|(common|proper) ?noun|noun phrase|np|nom|subst\\w*|sustantivo|sostantivo|nomen|nombre",
    "verb": "v|vb|verb[eos]?|verb phrase|phrasal verb",
    "adjective": "adj\\w*|aggettivo",
    "adverb": "adv\\w*",
}
_GENDERS = {
    "masculine": "m|masc(ulin[eo]?)?|mask(ulin(um)?)?|male|männlich|maschile|der|le|el|il",
    "feminine": "f|w|f[eé]m([ie]nin([aeo]|um)?)?|female|weiblich|femminile|die|la",
    "neuter": "n|nt|neut(er|r(al|um|e|o)?)?|sächlich|das|het",
}
_FORBIDDING = re.compile("deprecated|superseded|forbidden|obsolete|not ?recommended|rejected|prohibited|do ?not ?use")


@lru_cache(maxsize=256)
def part_of_speech(label: str) -> str | None:
    label = label.strip(" .").lower()
    return next((name for name, pattern in _PARTS_OF_SPEECH.items() if re.fullmatch(pattern, label)), label or None)


def is_part_of_speech(label: str) -> bool:
    return part_of_speech(label) in _PARTS_OF_SPEECH


@lru_cache(maxsize=256)
def gender(label: str) -> str | None:
    """None for what names none of the three, such as "plural" or "m/f"."""
    return next((name for name, pattern in _GENDERS.items() if re.fullmatch(pattern, label.strip(" .").lower())), None)


def forbids(status: str) -> bool:
    return bool(status and _FORBIDDING.search(status.lower()))


def language_named(text: str, pair: tuple[str, str]) -> str | None:
    """The tag for "de_AT", "German (Austria)" or a name in one of the pair's own languages, such as "Deutsch"."""
    if tag := recognise(text):
        return tag
    name, _, rest = re.sub(r"[()_,]", " ", text).strip().casefold().partition(" ")
    if len(name) == 2 and len(rest := rest.strip()) in (2, 4) and (tag := _spaced_tag(name, rest)):
        return tag
    for locale in ("en", *pair):
        if language := _names(base(locale), "languages").get(name):
            if not (rest := rest.strip()):
                return language
            subtag = _names(base(locale), "territories").get(rest) or _names(base(locale), "scripts").get(rest)
            if subtag or len(rest) == 2:
                return recognise(f"{language}-{subtag or rest}".replace("-uk", "-GB"))
    return None


def _spaced_tag(language: str, subtag: str) -> str | None:
    """For "En Gb", as some exports write en_GB. Two short words are a tag only if there is such a locale."""
    from babel import localedata

    tag = recognise(f"{language}-{subtag}")
    return tag if tag and localedata.exists(tag.replace("-", "_")) else None


@cache
def _names(locale: str, table: str) -> dict[str, str]:
    from babel import Locale, localedata

    names = getattr(Locale(locale), table) if localedata.exists(locale) else {}
    return {name.casefold(): code for code, name in names.items() if "_" not in code}


def serving(offered: Iterable[str], wanted: str, other_side: str, path: StrPath) -> list[str]:
    """The offered tags whose terms serve `wanted`, best first.

    Those are the same tag, the bare language and its main region (de-DE). Failing these, another region serves if
    it is the only one. Another script never does.
    """
    variants = [tag for tag in dict.fromkeys(offered) if base(tag) == base(wanted) and tag != other_side]
    script = _script_and_region(wanted)[0]
    variants = [tag for tag in variants if tag == base(tag) or _script_and_region(tag)[0] == script]
    same = [tag for tag in variants if tag != base(tag) and _script_and_region(tag) == _script_and_region(wanted)]
    main = [tag for tag in variants if _script_and_region(tag) == _script_and_region(base(wanted))]
    ranked = dict.fromkeys([wanted, *same, base(wanted), *main])
    if best := [tag for tag in ranked if tag in variants]:
        return best
    if len(variants) > 1:
        raise InputError(f"has {' and '.join(variants)}, but not {wanted}; name one of them as the language", path)
    return variants


@cache
def _script_and_region(tag: str) -> tuple[str, str]:
    """As the tag gives them, or else as they most likely are."""
    from babel.core import get_global

    likely = get_global("likely_subtags")
    full = likely.get(tag.replace("-", "_")) or likely.get(base(tag), "")
    subtags = [*tag.split("-")[1:], *full.split("_")[1:]]
    script = next((subtag for subtag in subtags if len(subtag) == 4), "")
    return script, next((subtag for subtag in subtags if len(subtag) < 4), "")
