"""MkDocs, with the extensions of Python-Markdown and PyMdown: admonitions, tabs, snippets, abbreviations and keys."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax

_SCISSORS = r";?-++8<-++"

SYNTAX = Syntax(
    blocks=(
        rf"""(?:!!!|\?\?\?\+?|===[!+]*+(?= ++"))[ \t]*+(?:[\w -]*+"(?P<title>.*)"|\w[\w -]*+){LINE_END}(?P<body>)""",
        r"(?:!!!|\?\?\?\+?) ++[\w-]++ ++(?P<title>\S.*+)(?P<body>)",
        rf"///++(?: ++html\b.*+| *+[\w-]++(?: *+\|(?P<title>.*+))?(?:\n {{4}}[\w-]++:.*+)*+)?{LINE_END}",
        rf"{_SCISSORS}{LINE_END}(?:\n(?![ \t]*+{_SCISSORS}).*+)*+\n.*+|{_SCISSORS} .*+|\{{!.*!\}}{LINE_END}",
        r"\*\[[^\[\]\n]++\] ?:(?P<title>.*+)",
        r"::: ++\w++(?:\.\w++)++(?:\n++[ \t]++\S.*+)*+$",  # mkdocstrings, with its options
    ),
    inline=(
        r"""\+\+(?<![\w+]\+\+)[\w"-]++(?:\+[\w"-]++)*+\+\+""",
        r"(?P<insert_open>(?<![\w^])\^\^(?=\w))|(?P<insert_close>(?<=[^\s^])\^\^)",
        r"(?P<change_open>\{(?:\+\+|--|==|>>|~~))|(?P<change_close>(?:\+\+|--|==|<<|~~)\})",
        r"(?<!\w)\w{1,12}+(?:(?:~[\w+-]{1,8}+~|\^[\w+-]{1,8}+\^)\w{0,12}+)++",
    ),
)
