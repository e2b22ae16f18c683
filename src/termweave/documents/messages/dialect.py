"""What a program will make of a string."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Dialect:
    printf: bool = False  # certainly a printf format; otherwise it is one only if it looks like one
    positions: bool = False  # its printf takes numbered arguments: %2$s
    doubled_braces: bool = False  # a literal brace is written twice, as for Python's str.format
    icu: bool = False  # certainly an ICU message; otherwise it is one only if it has branches or {arguments}
    i18next: bool = False  # {{x}} and $t(x) have no escape
    accelerators: str = ""  # the marks that may stand before an access key
    bare_underscores: bool = False  # the file is known to mark access keys with "_", so "Pre_ferences" is no name
