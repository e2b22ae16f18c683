"""How a language writes numbers, from Unicode's CLDR."""

from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from babel import Locale


def number_marks(code: str) -> str:
    """Two characters: what stands between a number's thousands, and before its fraction."""
    symbols = _locale(code).number_symbols["latn"]
    return f"{symbols['group']}{symbols['decimal']}"


def scale_words(code: str) -> set[str]:
    """The words and abbreviations for a thousand, a million and so on."""
    styles = _locale(code).compact_decimal_formats.values()
    patterns = (one.pattern for style in styles for form in style.values() for one in form.values())
    return {word for pattern in patterns for word in regex.findall(r"[\p{L}\p{M}]+", pattern)}


def _locale(code: str) -> "Locale":
    from babel import Locale
    from babel.localedata import exists

    return Locale(code if exists(code) else "en")
