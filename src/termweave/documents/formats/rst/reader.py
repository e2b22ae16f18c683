"""The blocks of reStructuredText. docutils gives no positions, so they are found here, by its specification."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, WriteContext
from termweave.documents.core.inline import collapse
from termweave.documents.formats.rst import directives
from termweave.documents.formats.rst.directives import Argument
from termweave.documents.formats.rst.lines import Line, blank_line, indented_end, width
from termweave.documents.formats.rst.prose import ENUMERATOR, Paragraph, Prose
from termweave.documents.formats.rst.tables import GRID_BORDER, SIMPLE_BORDER, Table

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+\Z")
_BULLET = re.compile(r"(?:[-*+•‣⁃]|---?|—)(?:\s++|\Z)")  # with the dash of a quotation's source
_ENUMERATED = re.compile(rf"{ENUMERATOR}(?:\s++|\Z)")
_FIELD = re.compile(r":(?P<name>(?![: ])(?:[^:\\]|\\.|:(?![ `]|\Z))++)(?<! ):(?:\s++|\Z)")
_OPTION = r"(?:--?|[+/])\w[\w-]*+(?:[ =]?(?:[A-Za-z][\w-]*+|<[^<>]++>))?"
_OPTIONS = re.compile(rf"{_OPTION}(?:, {_OPTION})*+(?:  ++|\Z)")
_LINE_MARK = re.compile(r"\|(?:\s++|\Z)")
_EXPLICIT = re.compile(r"(?:\.\.|__)(?:\s++|\Z)")
_FOOTNOTE = re.compile(r"\.\.\s++\[[\w#*.:+-]++\](?:\s++|\Z)")
_DIRECTIVE = re.compile(r"\.\.\s++(?:\|[^|]++\|\s++)?(?P<name>\w++(?:[-.+:]\w++)*+) ?::(?:\s++|\Z)")
_TOC_ENTRY = re.compile(r"([^<>]+?)\s<[^<>]++>\Z")
_REFERENCE = re.compile(r"`([^`<>]++)`_(?!_)|<([^`<>]+)_>`_|(?<![\w.-])([^\W_]++(?:[._-][^\W_]++)*+)_(?!\w)")
_TARGET = re.compile(r"^[ \t]*+\.\.\s++_`?([^:`\n]++)`?:", re.MULTILINE)
_OLD_NAME = re.compile(r"\.\. _`[^`\n]++`:\s++\Z")  # as `_title` writes it
_LONGEST_TITLE = 300

Lines = Sequence[Line]


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    _Reader(buffer).add([Line.of(start, text) for start, text in buffer.lines()], 0)
    return buffer.document()


def _name(text: str) -> str:
    return collapse(text).lower()


class _Reader:
    """Each method for a kind of block takes the lines and the number of its first, and gives the number after it."""

    def __init__(self, buffer: SourceBuffer) -> None:
        self._buffer, self._prose = buffer, Prose(buffer)
        self._tables = 0  # how many the current block lies in
        names = {_name("".join(groups)) for groups in _REFERENCE.findall(buffer.text)}
        self._implicit_targets = names - set(map(_name, _TARGET.findall(buffer.text)))

    def add(self, lines: Lines, depth: int, keeps_terms: bool = False) -> None:
        margin = min((line.indent for line in lines if line.text), default=0)
        at = 0
        while at < len(lines):
            if not lines[at].text:
                at += 1
                continue
            self._buffer.options.check_depth(depth, self._buffer.line(lines[at].start))
            if lines[at].indent > margin:
                self.add(lines[at : (end := indented_end(lines, at, margin))], depth + 1)
                at = end
            else:
                at = self._marked_block(lines, at, depth) or self._text_block(lines, at, depth, keeps_terms)

    def _marked_block(self, lines: Lines, at: int, depth: int) -> int | None:
        line = lines[at]
        below = lines[at + 1] if at + 1 < len(lines) else Line(0, "", 0)
        end = indented_end(lines, at + 1, line.indent)
        if mark := _DIRECTIVE.match(line.text):
            self._directive(mark["name"].lower(), [line.part(mark.end()), *lines[at + 1 : end]], depth)
        elif mark := _FOOTNOTE.match(line.text) or _FIELD.match(line.text):
            if mark.groupdict().get("name", "").partition(" ")[0].lower() not in directives.DATA_FIELDS:
                self._add_body(line.part(mark.end()), lines[at + 1 : end], depth)
        elif _EXPLICIT.match(line.text):  # a comment or a target; an empty comment takes no block with it
            return at + 1 if line.text == ".." and not below.text else end
        elif mark := _BULLET.match(line.text) or self._enumerator(line, below):
            first = line.part(mark.end())
            self.add([replace(first, indent=line.indent + mark.end()), *lines[at + 1 : end]], depth + 1)
        elif (mark := _OPTIONS.match(line.text)) and (line.text[mark.end() :] or below.indent > line.indent):
            self._add_body(line.part(mark.end()), lines[at + 1 : end], depth)
        elif mark := _LINE_MARK.match(line.text):
            end = next((number for number in range(at + 1, end) if not lines[number].text), end)
            self._paragraph([line.part(mark.end()), *lines[at + 1 : end]])
        elif line.text.startswith(">>> "):
            return blank_line(lines, at)
        elif GRID_BORDER.match(line.text) or SIMPLE_BORDER.match(line.text):
            return self._table(lines, at, depth)
        else:
            return self._overlined_title(lines, at)
        return end

    def _enumerator(self, line: Line, below: Line) -> re.Match[str] | None:
        """Before an ordinary line, "A." only starts a sentence."""
        is_item = not below.text or below.indent > line.indent or _ENUMERATED.match(below.text)
        return _ENUMERATED.match(line.text) if is_item else None

    def _add_body(self, first: Line, rest: Lines, depth: int) -> None:
        """The text after a mark, which counts as being indented as the lines below it are."""
        indent = min((line.indent for line in rest if line.text), default=0)
        self.add([replace(first, indent=indent), *rest], depth + 1)

    def _text_block(self, lines: Lines, at: int, depth: int, keeps_terms: bool) -> int:
        line = lines[at]
        end = next((n for n in range(at, len(lines)) if not lines[n].text or lines[n].indent > line.indent), len(lines))
        below = lines[at + 1] if at + 1 < end else None
        if below and _ADORNMENT.match(below.text) and len(below.text) >= min(width(line.text), 4):
            self._title(line, [below])
            return at + 2
        is_term = end < len(lines) and bool(lines[end].text) and (end == at + 1 or keeps_terms)
        if is_term:
            if not keeps_terms:  # a glossary's terms are the names that references use
                self._paragraph([line.part(0, len(line.text.partition(" : ")[0]))], is_term=True)
            return end
        self._paragraph(lines[at:end])
        return self._literal_end(lines, end, line.indent) if lines[end - 1].text.endswith("::") else end

    def _literal_end(self, lines: Lines, at: int, indent: int) -> int:
        end = indented_end(lines, at, indent)
        if end == len(lines) or any(line.text for line in lines[at:end]):
            return end
        is_quoted = not lines[end].text[0].isalnum() and not _EXPLICIT.match(lines[end].text)  # as by "> " or "$ "
        return blank_line(lines, end) if is_quoted else end

    def _paragraph(self, lines: Lines, is_term: bool = False, adornments: Lines = ()) -> Paragraph | None:
        if not (filled := [line for line in lines if line.text]):
            return None
        paragraph = self._prose.add(filled, self._tables > 0, is_term)
        if paragraph.segment:
            self._add_block([*filled, *adornments])
        return paragraph

    def _add_block(self, lines: Lines) -> None:
        """A table counts as one, since each of its cells may move all its borders."""
        if not self._tables:
            start, end = min(line.start for line in lines), max(line.end for line in lines)
            if old_name := _OLD_NAME.search(self._buffer.text, max(start - _LONGEST_TITLE, 0), start):
                start = old_name.start()
            self._buffer.outline.add_block((self._buffer.line_starts[self._buffer.line(start) - 1], end), (start, end))

    def _overlined_title(self, lines: Lines, at: int) -> int | None:
        line, below = lines[at], lines[at + 1 : at + 3]
        if not _ADORNMENT.match(line.text):
            return None
        if len(below) == 2 and below[0].text and below[1].text == line.text:
            self._title(below[0], [line, below[1]])
            return at + 3
        return at + 1 if len(line.text) >= 4 else None  # a transition

    def _title(self, line: Line, adornments: list[Line]) -> None:
        first = min(line.start, adornments[0].start)

        def old_name(context: WriteContext) -> str | None:
            """A title is also a target by its words, so one that is referred to keeps them as an explicit name."""
            text = paragraph.text(context) if paragraph else None
            is_renamed = text and _name(text) != _name(line.text)
            return f".. _`{line.text}`:{self._buffer.newline * 2}" if is_renamed else None

        def adornment(old: Line, context: WriteContext) -> str | None:
            text = paragraph.text(context) if paragraph else None
            length = width(text or "") + max(len(old.text) - width(line.text), line.indent - old.indent)
            return text and old.text[0] * max(length, 4)

        if _name(line.text) in self._implicit_targets and not adornments[0].indent:
            self._implicit_targets.remove(_name(line.text))
            self._buffer.edit(first, first, old_name)
        paragraph = self._paragraph([line], adornments=adornments)
        for old in adornments:
            self._buffer.edit(old.start, old.end, partial(adornment, old))

    def _table(self, lines: Lines, at: int, depth: int) -> int:
        table = Table(self._buffer, lines, at)
        self._add_block(lines[at : table.end])
        self._tables += 1
        for cell in table.cells():
            self.add(cell, depth + 1)
        self._tables -= 1
        return table.end

    def _directive(self, name: str, lines: Lines, depth: int) -> None:
        """`lines` starts with what follows the "::". Arguments and options run to the first blank line."""
        argument, head_end = directives.argument_of(name), blank_line(lines, 1)
        options = next((at for at in range(head_end) if _FIELD.match(lines[at].text)), head_end)
        for at in range(options, head_end):
            if (field := _FIELD.match(lines[at].text)) and field["name"] in directives.SHOWN_OPTIONS:
                end = min(indented_end(lines, at + 1, lines[at].indent), head_end)
                self._paragraph([lines[at].part(field.end()), *lines[at + 1 : end]])
        if argument is Argument.TITLE:
            self._paragraph(lines[:options])
        if argument in (Argument.TEXT, Argument.VERSION) and options:
            skipped = len(lines[0].text.partition(" ")[0]) if argument is Argument.VERSION else 0
            self._add_body(lines[0].part(skipped), [*lines[1:options], *lines[head_end:]], depth)
        elif name == "toctree":
            for line in lines[head_end:]:
                if entry := _TOC_ENTRY.match(line.text):
                    self._paragraph([line.part(0, entry.end(1))])
        elif directives.has_text(name):
            self.add(lines[head_end:], depth + 1, keeps_terms=name == "glossary")
