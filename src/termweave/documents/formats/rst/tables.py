"""Grid tables and simple tables. Their borders are drawn in the text, so a longer translation widens its column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import WriteContext
from termweave.documents.formats.rst.lines import Line, blank_line, width

GRID_BORDER = re.compile(r"\+-[-+]+-\+\Z")
SIMPLE_BORDER = re.compile(r"=++(?: ++=++)++\Z")
_SPAN_LINE = re.compile(r"-[ -]*+\Z|=[ =]*+\Z")


@dataclass(frozen=True, slots=True)
class _Cell:
    rows: range
    left: int  # the columns of its text
    right: int


class Table:
    """The table that starts at `lines[first]`. Raises InputError for a malformed one."""

    def __init__(self, buffer: SourceBuffer, lines: Sequence[Line], first: int) -> None:
        self._buffer, self._is_grid = buffer, lines[first].text[0] == "+"
        self.end = blank_line(lines, first) if self._is_grid else self._simple_end(lines, first)
        self._lines, self._indent = lines[first : self.end], lines[first].indent
        self._offsets = [self._columns(line) for line in self._lines]
        self._cells = list(self._grid_cells() if self._is_grid else self._simple_cells())
        self._in_row: defaultdict[int, list[_Cell]] = defaultdict(list)
        for cell in sorted(self._cells, key=lambda cell: cell.left):
            for row in cell.rows:
                self._in_row[row].append(cell)
        self._drawn: tuple[WriteContext | None, list[str] | None] = None, None
        for row, line in enumerate(self._lines):
            # Added before its cells' edits, so it is the outer one even where a cell fills the line.
            if line.text:
                buffer.edit(line.start, line.end, partial(self._row, row))

    def cells(self) -> Iterator[list[Line]]:
        for cell in self._cells:
            spans = (self._span(row, cell) for row in cell.rows)
            yield [Line.of(start, self._buffer.text[start:end]) for start, end in spans]

    def _simple_end(self, lines: Sequence[Line], first: int) -> int:
        borders = 0
        for at in range(first + 1, len(lines)):
            if lines[at].text and lines[at].indent < lines[first].indent:
                break
            if lines[at].indent == lines[first].indent and SIMPLE_BORDER.match(lines[at].text):
                borders += 1
                if borders == 2 or at + 1 == len(lines) or not lines[at + 1].text:
                    return at + 1
        raise self._malformed("it has no bottom border", lines[first])

    def _malformed(self, cause: str, line: Line) -> Exception:
        return self._buffer.error(f"has a malformed table: {cause}", line.start)

    def _columns(self, line: Line) -> list[int]:
        """For each column of a line, the offset of its character in the file."""
        margin = [line.start] * (line.indent - self._indent)
        return margin + [at for at, char in enumerate(line.text, line.start) for _ in range(width(char))]

    def _char(self, row: int, column: int) -> str:
        inside = row < len(self._lines) and self._lines[row].indent - self._indent <= column < len(self._offsets[row])
        return self._buffer.text[self._offsets[row][column]] if inside else " "

    def _span(self, row: int, cell: _Cell) -> tuple[int, int]:
        offsets, end = self._offsets[row], self._lines[row].end
        is_open = not self._is_grid and cell.right == len(self._offsets[0])  # the last column may overflow
        start = offsets[cell.left] if cell.left < len(offsets) else end
        return start, offsets[cell.right] if cell.right < len(offsets) and not is_open else end

    def _grid_cells(self) -> Iterator[_Cell]:
        size = len(self._offsets[0])
        for line, offsets in zip(self._lines, self._offsets, strict=True):
            if len(offsets) != size or line.text[-1] not in "+|":
                raise self._malformed("this line doesn't end at its right border", line)
        corners, seen = [(0, 0)], {(0, 0)}
        while corners:
            top, left = corners.pop()
            if self._char(top, left + 1) not in "-=" or self._char(top + 1, left) not in "|+":
                continue
            rows = range(top + 1, len(self._lines))
            bottom = next((row for row in rows if self._char(row, left) + self._char(row, left + 1) in ("+-", "+=")), 0)
            right = next((column for column in range(left + 1, size) if self._is_wall(column, top, bottom)), 0)
            if not bottom or not right:
                raise self._malformed("a cell isn't closed", self._lines[top])
            yield _Cell(range(top + 1, bottom), left + 1, right)
            corners += [corner for corner in ((bottom, left), (top, right)) if corner not in seen]
            seen |= {(bottom, left), (top, right)}

    def _is_wall(self, column: int, top: int, bottom: int) -> bool:
        has_corners = self._char(top, column) == self._char(bottom, column) == "+"
        return has_corners and all(self._char(row, column) in "|+" for row in range(top + 1, bottom))

    def _simple_cells(self) -> Iterator[_Cell]:
        columns = [found.span() for found in re.finditer("=+", self._lines[0].text)]
        top = 0
        for row, line in enumerate(self._lines[1:], 1):
            is_rule = line.indent == self._indent and bool(_SPAN_LINE.match(line.text))
            if not is_rule and not (line.text and line.indent - self._indent < columns[0][1]) and top:
                continue  # without text in its first column, a line continues the row above
            if top:
                spans = [found.span() for found in re.finditer(r"\S+", line.text)] if is_rule else columns
                for (left, right), (gap_end, _) in zip(spans, [*spans[1:], (0, 0)], strict=True):
                    if any(self._char(at, gap) != " " for at in range(top, row) for gap in range(right, gap_end)):
                        raise self._malformed("it has text between its columns", self._lines[top])
                    yield _Cell(range(top, row), left, right)
            top = 0 if is_rule else row

    def _row(self, row: int, context: WriteContext) -> str | None:
        if self._drawn[0] is not context:
            self._drawn = context, None  # the cells are copied below, and a row's edit must not answer for one of them
            self._drawn = context, self._draw(context)
        return self._drawn[1][row] if self._drawn[1] else None

    def _draw(self, context: WriteContext) -> list[str] | None:
        texts, is_changed = {}, False
        for cell in self._cells:
            for row in cell.rows:
                start, end = self._span(row, cell)
                text = self._buffer.copy(context, start, end) if start < end else ""
                is_changed |= text != self._buffer.text[start:end]
                margin = min(self._lines[row].indent - self._indent, cell.right) - cell.left
                texts[row, cell.left] = (" " * margin + text).rstrip()
        if not is_changed:
            return None
        added = [0] * (len(self._offsets[0]) + 1)  # how many columns are inserted before each
        for cell in sorted(self._cells, key=lambda cell: (cell.right, -cell.left)):
            needed = max((width(texts[row, cell.left]) for row in cell.rows), default=0) + self._is_grid
            room = cell.right - cell.left + sum(added[cell.left + 1 : cell.right + 1])
            added[cell.right] += max(needed - room, 0)
        moved = [column + shift for column, shift in enumerate(accumulate(added))]
        return [self._draw_row(row, texts, moved) for row in range(len(self._lines))]

    def _draw_row(self, row: int, texts: dict[tuple[int, int], str], moved: list[int]) -> str:
        pieces, column = [], 0
        for cell in (*self._in_row[row], None):
            borders = range(column, cell.left if cell else len(moved) - 1)
            pieces += [self._char(row, at) * (moved[at + 1] - moved[at]) for at in borders]
            if cell:
                text, column = texts[row, cell.left], cell.right
                pieces.append(text + " " * (moved[cell.right] - moved[cell.left] - width(text)))
        return "".join(pieces).rstrip()[max(self._lines[row].indent - self._indent, 0) :]
