"""The entries of a gettext PO file, with their places. polib and Babel give none, and rewrap all that they write."""

import re
from dataclasses import dataclass, field, replace

from termweave.documents.core.buffer import SourceBuffer

_LINE = re.compile(r'\s*+(msgctxt|msgid_plural|msgid|msgstr(?:\[\d\d?\])?)?\s*+((?:"(?:[^"\\]++|\\.)*+"\s*)++)(?:#.*)?')
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[\da-fA-F]{1,2})+)|\\(.)")
_ESCAPED = dict(zip('ntr"\\abfv', '\n\t\r"\\\a\b\f\v', strict=True))
_ESCAPES = {ord(char): f"\\{letter}" for letter, char in _ESCAPED.items()} | {0: ""}
_FOLLOWERS = {"msgctxt": ("msgid",), "msgid": ("msgstr", "msgid_plural")}
_WIDTH = 79  # gettext's own


@dataclass(slots=True)
class Field:
    start: int
    end: int
    pieces: list[str] = field(default_factory=list)

    @property
    def value(self) -> str:
        return "".join(self.pieces)


@dataclass(slots=True)
class PoEntry:
    fields: dict[str, Field] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    flags_start: int | None = None  # just after "#,"
    previous_start: int | None = None  # of the first "#|" line
    comments_start: int = -1
    last_keyword: str = ""
    targets: list[Field] = field(default_factory=list)

    @property
    def key(self) -> str:
        """As gettext joins a context and its message."""
        return f"{self.value('msgctxt')}\4{self.value('msgid')}" if "msgctxt" in self.fields else self.value("msgid")

    @property
    def end(self) -> int:
        return self.fields[self.last_keyword].end

    def value(self, keyword: str) -> str:
        return "".join(self.fields[keyword].pieces) if keyword in self.fields else ""

    @property
    def start(self) -> int:
        return next(iter(self.fields.values())).start


def parse(buffer: SourceBuffer) -> list[PoEntry]:
    entries = [PoEntry()]
    for start, line in buffer.lines():
        if not (content := line.strip()):
            continue
        is_comment = content.startswith("#")
        found = None if is_comment else _LINE.fullmatch(line)
        if not is_comment and not found:
            cause = "a string's quotation marks don't match" if '"' in line else f"unexpected {content[:30]!r}"
            raise buffer.error(f"is not valid PO: {cause}", start)
        keyword = found and found[1]
        if entries[-1].targets and (is_comment or keyword in ("msgctxt", "msgid")):
            entries.append(PoEntry())
        if entries[-1].comments_start < 0:
            entries[-1].comments_start = start
        if found:
            _add_strings(buffer, entries[-1], found, start)
        elif content.startswith("#~"):  # the comments so far were those of an obsolete entry
            entries[-1] = replace(entries[-1], flags=[], flags_start=None, previous_start=None, comments_start=-1)
        else:
            _add_comment(entries[-1], line, start)
    if entries[-1].fields and not entries[-1].targets:
        raise buffer.error("is not valid PO: the last entry has no msgstr", entries[-1].start)
    return [entry for entry in entries if entry.fields]


def _add_comment(entry: PoEntry, line: str, start: int) -> None:
    if line.lstrip().startswith("#,"):
        entry.flags += [flag.strip() for flag in line.split(",")[1:]]
        entry.flags_start = start + line.index(",") + 1
    elif line.startswith("#|") and entry.previous_start is None:
        entry.previous_start = start


def _add_strings(buffer: SourceBuffer, entry: PoEntry, line: re.Match[str], start: int) -> None:
    if keyword := line[1]:
        if keyword not in (expected := _may_follow(entry)):
            raise buffer.error(f"is not valid PO: expected {' or '.join(expected)}, not {keyword}", start)
        entry.fields[keyword], entry.last_keyword = Field(start, start), keyword
        if keyword.startswith("msgstr"):
            entry.targets.append(entry.fields[keyword])
    elif not entry.fields:
        raise buffer.error("is not valid PO: a string has no keyword", start)
    current = entry.fields[entry.last_keyword]
    current.end = start + line.start(2) + len(strings := line[2].rstrip())
    if "\\" not in strings and strings.count('"') == 2:
        current.pieces.append(strings[1:-1])
        return
    try:
        current.pieces += [_ESCAPE.sub(_unescape, string) for string in _STRING.findall(strings)]
    except (KeyError, ValueError) as error:
        raise buffer.error("is not valid PO: a string has an unknown escape", start) from error


def _may_follow(entry: PoEntry) -> tuple[str, ...]:
    if "msgid_plural" in entry.fields:
        return (f"msgstr[{len(entry.targets)}]",)
    return _FOLLOWERS.get(entry.last_keyword, ("msgid", "msgctxt"))


def strings(lines: str) -> list[str]:
    """The quoted strings in some lines, with their escapes as they stand."""
    return _STRING.findall(lines)


def unescape(text: str) -> str:
    """For a comment, which may hold anything: an unknown escape stays."""
    return re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[0]), text)


def _unescape(escape: re.Match[str]) -> str:
    if escape[2]:
        return _ESCAPED[escape[2]]
    codes = escape[1].split("\\")[1:]
    return bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes).decode(errors="replace")


def spell(keyword: str, value: str, newline: str, wrap: bool = True) -> str:
    """A field as gettext lays it out."""
    paragraphs = [paragraph.translate(_ESCAPES) for paragraph in re.findall(r"[^\n]*\n|[^\n]+", value)]
    if len(paragraphs) < 2 and len(line := f'{keyword} "{"".join(paragraphs)}"') <= _WIDTH:
        return line
    fitting = re.compile(rf".{{1,{_WIDTH - 2}}}$|.{{1,{_WIDTH - 3}}} |[^ ]+ ?" if wrap else ".+")
    return newline.join([f'{keyword} ""', *(f'"{line}"' for text in paragraphs for line in fitting.findall(text))])
