"""A paragraph or title of reStructuredText as a segment, and its translation back on the same lines."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import count

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.inline import collapse, merge
from termweave.documents.formats.rst.lines import Line
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import rst
from termweave.documents.messages.placeholders import scan
from termweave.documents.messages.wording import Wording
from termweave.text.markup import flatten

ENUMERATOR = r"\(?(?:\d++|[A-Za-z#]|[ivxlcdm]++|[IVXLCDM]++)[.)]"
_OPENS_BLOCK = re.compile(
    rf"(?:[-+•‣⁃]|{ENUMERATOR}|\.\.|__|>>>|:(?![\w:.+-]+:`).*:|--++|—)(?: |\Z)|(\W)\1*+\Z|[=+][-=+ ]++\Z"
)
# In a definition list, " : " starts a classifier, and a term such as "-a" or "/a" would make it a list of options.
_TERM = Dialect(escapes=((r"(?<![^ ]):(?= )|\A[-+/](?=-?\w)", r"\\\g<0>"),))
_CUT = re.compile(r"(?<!\\) (?=\S*?[^\W_])")  # a line of nothing but punctuation would underline the one above


class Prose:
    def __init__(self, buffer: SourceBuffer) -> None:
        self._buffer, self._keys = buffer, count()
        self._dialect = Dialect(own_patterns=tuple(buffer.options.placeholders)) | rst.DIALECT

    def add(self, lines: Sequence[Line], in_table: bool, is_term: bool) -> "Paragraph":
        source = collapse(" ".join(line.text for line in lines))
        paragraph = Paragraph(source, self._dialect | _TERM if is_term else self._dialect)
        paragraph.wording.add_segment(self._buffer.place(lines[0].start), f"block {next(self._keys)}", None, False)
        if paragraph.segment:
            self._buffer.add_segments(lines[0].start, [paragraph.segment])
            for number, line in enumerate(lines):
                # Outside a table, a line that gets no words goes, with the line end before it.
                start = line.start if in_table or not number else lines[number - 1].end
                write = partial(paragraph.line, number, len(lines), self._buffer.text[start : line.start])
                self._buffer.edit(start, line.end, write)
        return paragraph


class Paragraph:
    """It keeps its number of lines where it has the words: their indentation may be what a later block is set by."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        # "::" announces a literal block, and shows as a colon unless a space stands before it.
        self._ending = next((ending for ending in (" ::", "::") if source.endswith(ending)), "")
        self.wording = Wording(merge(scan(source.removesuffix(self._ending), dialect)), dialect)
        self._shares: tuple[WriteContext | None, list[str]] = None, []

    @property
    def segment(self) -> Segment | None:
        return self.wording.segment

    def text(self, context: WriteContext) -> str | None:
        if self.segment not in context.translations:
            return None
        text = collapse(flatten(self.wording.translated(context))).strip()
        text = re.sub(r"(?<=:):\Z", r"\\:", text.rstrip(": ") if self._ending else text) + self._ending
        return f"\\ {text}" if _OPENS_BLOCK.match(text) else text

    def line(self, number: int, lines: int, before: str, context: WriteContext) -> str | None:
        if self._shares[0] is not context:
            self._shares = context, _divide(text, lines) if (text := self.text(context)) else []
        shares = self._shares[1]
        return (before + shares[number] if number < len(shares) else "") if shares else None


def _divide(text: str, lines: int) -> list[str]:
    """Into at most `lines` shares of about equal length."""
    shares, start = [], 0
    for left in range(lines, 1, -1):
        ideal = start + (len(text) - start) // left
        if not (cut := _CUT.search(text, max(ideal - 3, start + 1))):
            break
        shares.append(text[start : cut.start()])
        start = cut.end()
    return [*shares, text[start:]]
