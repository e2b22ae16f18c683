"""One module for each syntax of programs' strings, and the choice among them for a file."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from termweave.documents.core.document import ReadOptions
from termweave.documents.core.own_patterns import check_patterns
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import (
    android,
    apple,
    bbcode,
    common,
    dates,
    dotnet,
    i18next,
    icu,
    java,
    laravel,
    mediawiki,
    printf,
    qt,
    rails,
    rst,
    symfony,
    vue,
)
from termweave.errors import InputError

DIALECTS = {
    "android": android.DIALECT,
    "apple": apple.DIALECT,
    "bbcode": bbcode.DIALECT,
    "c": printf.NUMBERED,
    "dotnet": dotnet.DIALECT,
    "flutter": icu.FLUTTER,
    "i18next": i18next.DIALECT,
    "icu": icu.DIALECT,
    "java": java.DIALECT,
    "laravel": laravel.DIALECT,
    "mediawiki": mediawiki.DIALECT,
    "printf": printf.DIALECT,
    "python-brace": dotnet.DIALECT,
    "qt": qt.DIALECT,
    "rails": rails.DIALECT,
    "rst": rst.DIALECT,
    "symfony": symfony.DIALECT,
    "vue-i18n": vue.DIALECT,
}
NAMES = (*DIALECTS, "docusaurus", "hugo", "jekyll", "mkdocs", "obsidian")  # with those of Markdown
# Where two could match at one place, the earlier is right: "%name%" is not "%n", and "%5d" is not "%5".
_RECOGNISED = (
    mediawiki.DIALECT,
    java.CHOICES,
    symfony.DIALECT,
    laravel.DIALECT,
    vue.DIALECT,
    rst.DIALECT,
    bbcode.DIALECT,
    rails.DIALECT,
    apple.DIALECT,
    android.TEMPLATES,
    i18next.DIALECT,
    printf.LIKELY,
    qt.ARGUMENTS,
)


def choose_dialect(options: ReadOptions, texts: Iterable[str], *known: str) -> Dialect:
    """For a file with the strings `texts`, whose format implies the dialects `known`."""
    named = chosen_by_user(options.dialects, options.placeholders)
    joined = "" if any(name.lower() in DIALECTS for name in options.dialects) else "\n".join(texts)
    used = (dialect for dialect in _RECOGNISED if re.search(dialect.sign, joined, re.MULTILINE))
    return reduce(or_, [named, *(DIALECTS[name] for name in known), *used, dates.DIALECT, common.DIALECT, icu.LIKELY])


def chosen_by_user(names: Sequence[str], patterns: Sequence[str]) -> Dialect:
    """Raises InputError for an unknown name or a pattern that can't serve."""
    if isinstance(names, str) or isinstance(patterns, str):
        raise InputError("dialects and placeholders are given as lists, even if there is one")
    for name in names:
        if name.lower() not in NAMES:
            raise InputError(f"unknown dialect {name!r}; the dialects are {', '.join(NAMES)}")
    check_patterns(patterns)
    named = (DIALECTS[name.lower()] for name in names if name.lower() in DIALECTS)
    return reduce(or_, named, Dialect(own_patterns=tuple(patterns)))
