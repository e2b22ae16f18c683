"""What other programs read in a page before a browser does: templates, server code and TeX.

Each pattern gives up at the next opening mark, so that marks which are never closed cost linear time.
"""

import regex


def between(opening: str, closing: str) -> str:
    return rf"{opening}(?:(?!{opening}|{closing})[\s\S])*+{closing}"


_CONTROL = r"(?:end\w*+|(?:els?e?)?if\w*+|else|unless|for\w*+|while|switch|case|when|with|range|block|define)\b"
_TEMPLATE = "|".join(between(*marks) for marks in ((r"\{\{", r"\}\}+"), (r"\{%", r"%\}"), (r"\{!!", r"!!\}")))
_FREEMARKER = r"</?[#@][a-z][^<>]*+>"
_SERVER = "|".join(between(*marks) for marks in ((r"<\?(?!xml)", r"\?>"), ("<%", "%>")))
_STATEMENT = rf"\{{\{{[-~]?\s*+(?:[#/^]|{_CONTROL})|(?:\{{%[-+]?|<%-?|<\?(?:php)?)\s*+(?:{_CONTROL}|\}})"
# Statements must stay in their order, so the words between them are translated apart.
TEMPLATES = rf"(?P<statement_break>(?={_STATEMENT})(?:{_TEMPLATE}|{_SERVER}))|{_TEMPLATE}|{_SERVER}"

_ENVIRONMENT = r"\\begin\{(?P<environment>\w++\*?)\}(?:(?!\\(?:begin|end)\{(?P=environment)\})[\s\S])*+\\end\{\w++\*?\}"
TEX_BLOCK = rf"\$\$[^$]++\$\$|{_ENVIRONMENT}"
TEX_BRACKETS = between(r"\\\(", r"\\\)") + "|" + between(r"\\\[", r"\\\]")
TEX_DOLLARS = r"(?<![\w$])\$(?![\s\d{(])[^$\n]++(?<!\s)\$(?!\w)"

_ARGUMENTS = r"(?P<arguments>\((?:[^()\n]++|\((?:[^()\n]++|\([^()\n]*+\))*+\))*+\))"
_DIRECTIVES = (  # Blade's, Razor's and Angular's
    rf"(?P<statement_break>(?<![\w@])@{_CONTROL}(?: if)?(?: ?{_ARGUMENTS})?(?: \{{)?)"
    rf"|(?<![\w@])@[A-Za-z]\w*+(?:\.\w++|{_ARGUMENTS})++"
)
_COMMENT = rf"(?P<comment_anchor>{between(r'[{][#][ -]', r'[#][}]')})"
_LAST_PHP = r"<\?php\b(?:(?!<\?)[\s\S])*+\Z"  # needs no closing mark
IN_HTML = regex.compile(
    "|".join(
        (
            TEMPLATES,
            rf"(?P<statement_break>{_LAST_PHP}|{_FREEMARKER})",
            _COMMENT,
            r"(?:[$#]\{|\{\$)[^{}\n]*+\}",
            _DIRECTIVES,
            TEX_BLOCK,
            TEX_BRACKETS,
            rf"(?=\$[^$<>\n]*[\\^_=+]){TEX_DOLLARS}",
        )
    )
)
# A template or formula that reaches over a closing tag is none: its marks only happen to be in the page.
_HIDDEN = regex.compile(rf"{_SERVER}|{_LAST_PHP}|{_FREEMARKER}|(?P<inline>{_TEMPLATE}|{TEX_BRACKETS})")
_SIGNS = str.maketrans("<>\"'", "____")


def hide_markup(text: str) -> str:
    """The text, at its length, without the signs in embedded code that an HTML parser would take for its own."""
    return _HIDDEN.sub(lambda found: found[0] if "</" in (found["inline"] or "") else found[0].translate(_SIGNS), text)
