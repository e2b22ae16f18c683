"""Text with inline codes: what documents hand to the translator, and get back."""

from dataclasses import dataclass, field
from enum import Enum, auto


class Role(Enum):
    OPEN = auto()  # starts a stretch of text, such as <b>, and is put back around that stretch's translation
    CLOSE = auto()  # ends the innermost open stretch
    WORD = auto()  # stands in the sentence as a word does, and is kept: a variable, an image, a piece of code
    ANCHOR = auto()  # no word, but follows the word before it: a bookmark, a footnote mark
    BREAK = auto()  # the text on its two sides is translated apart, such as <br>


@dataclass(frozen=True, slots=True)
class Code:
    """Something that a translation carries along unchanged. The same objects come back, each exactly once."""

    raw: str  # how it is shown in results and reports
    role: Role
    key: int = 0  # for a document's own use, to tell codes that look alike apart
    movable: bool = field(default=False, kw_only=True)  # an unnumbered placeholder that its document numbers if moved


Marked = tuple[str | Code, ...]  # strings are plain text, never markup; OPEN and CLOSE codes are well nested


def flatten(parts: Marked) -> str:
    if len(parts) == 1 and isinstance(parts[0], str):
        return parts[0]
    return "".join([part if isinstance(part, str) else part.raw for part in parts])
