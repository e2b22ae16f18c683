"""Which of a model's languages serves a requested one."""

from collections.abc import Collection, Iterable, Sequence

from termweave.errors import ModelError
from termweave.languages.codes import base

Pair = tuple[str, str]

ANY_LANGUAGE = "mul"  # stands for the sources of a multilingual model that doesn't list them
_SYNONYMS = {"no": "nb", "tl": "fil"}  # both codes of each are in use for one written language
_MACROLANGUAGES = {"bs": "sh", "hr": "sh", "sr": "sh"}
_LISTED = 12


def closest(wanted: str, offered: Iterable[str]) -> str | None:
    """The offered tag of the same language that agrees best in script and region: "zh-Hant" for "zh-TW"."""
    tags = list(dict.fromkeys(offered))
    same = [tag for tag in tags if language(tag) == language(wanted)]
    if wanted in same:
        return wanted
    if len(same) > 1:
        script, region = _script_and_region(wanted)

        def agreement(tag: str) -> tuple[bool, bool, bool]:
            its_script, its_region = _script_and_region(tag)
            return its_script == script, its_region == region, not its_region

        return max(same, key=agreement)
    wider = (_MACROLANGUAGES.get(language(wanted)), ANY_LANGUAGE)
    return next((tag for tag in [*same, *wider] if tag in tags), None)


def covering_pair(model: str, pairs: Sequence[Pair], source: str, target: str) -> Pair:
    """The model's own pair for the requested one."""
    our_source = closest(source, (pair[0] for pair in pairs))
    our_target = closest(target, (pair[1] for pair in pairs if pair[0] == our_source))
    if our_source is not None and our_target is not None:
        return our_source, our_target
    if len(pairs) <= _LISTED:
        covered = ", ".join("-".join(pair) for pair in pairs)
    else:
        covered = " to ".join(_some({pair[side] for pair in pairs}) for side in range(2))
    raise ModelError(f"{model} doesn't translate {source} to {target}; it covers {covered}")


def pairs_through(first: Iterable[Pair], second: Iterable[Pair], via: str) -> tuple[Pair, ...]:
    """Those that one of the `first` pairs into `via` makes with one of the `second` out of it."""
    sources = dict.fromkeys(source for source, target in first if language(target) == language(via))
    targets = dict.fromkeys(target for source, target in second if language(source) == language(via))
    return tuple((source, target) for source in sources for target in targets if source != target)


def language(tag: str) -> str:
    """The one code for a tag's language."""
    return _SYNONYMS.get(base(tag), base(tag))


def script_of(tag: str) -> str:
    return _script_and_region(tag)[0]


def _some(tags: Collection[str]) -> str:
    return ", ".join(sorted(tags)) if len(tags) <= _LISTED else f"{len(tags)} languages"


def _script_and_region(tag: str) -> tuple[str, str]:
    """The script that the tag names or implies, and the region that it names."""
    from babel.core import get_global

    code, *subtags = tag.split("-")
    region = next((subtag for subtag in subtags if len(subtag) != 4), "")
    likely = get_global("likely_subtags")
    implied = (likely.get(f"{code}_{region}") or likely.get(code, "")).split("_")[1:]
    return next((subtag for subtag in [*subtags, *implied] if len(subtag) == 4), ""), region
