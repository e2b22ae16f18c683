"""SRT and WebVTT: the cues, and the sentences that run across them."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import methodcaller

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, Segment, WriteContext
from termweave.documents.core.inline import (
    Named,
    codes_of,
    collapse,
    has_words,
    map_text,
    merge,
    nest,
    split,
    tag_role,
    texts_of,
    trim,
)
from termweave.documents.formats.subtitles.layout import divide, wrap
from termweave.documents.markup.flow import text_escapes
from termweave.languages import language_of
from termweave.text.markup import Code, Marked, Role, flatten

LONGEST_PAUSE = 3.0  # seconds within one sentence
MOST_CUES = 6  # in one segment; automatic captions have no full stops

_TIME = r"((?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[,.:]\d{1,4})?)"
_TIMES = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_BARE_TIMES = rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s++\w++:\S++)*+\s*+\Z"  # "10:30 --> 11:00 is lunch" is dialogue
_LIKE_TIMES = re.compile(rf"\s*(?:\d+:)?\d+:\d+[,.:]\d+\s*-*>|\s*\S*\s*-->\s*\d+:\d+[,.:]\d|{_BARE_TIMES}")
_HEADER = r"WEBVTT(?:[^\r\n]|(?:\r\n?+|\n)(?![\r\n])){0,2000}?"
_LANGUAGE = re.compile(rf"\s*{_HEADER}(?<![\w-])(?i:Language)[:=][ \t]*+([A-Za-z]{{2,3}}\b[\w-]*+)")
_LINE_BREAK = re.compile(r"(?<![A-Z]:)\\N")  # left by conversion from ASS, as is "\h" for a space that doesn't break
_HARD_SPACE = re.compile(r"(?<![A-Z]:)\\h")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_TAG = re.compile(r"</?(?P<name>[A-Za-z]++)[^<>\n]*+>|<[\d:.]++>|\{\\[^{}]*+\}|\{[A-Za-z]:[^{}]*+\}")
_CODE = re.compile(rf"{_TAG.pattern}|(?P<arrow>(?<![^ ])--?>(?= ))")
_TIME_TAG = re.compile(r"<[\d:.]+>")
_NEW_SPEAKER = re.compile(r"(?:<[^v>][^>]*>|\{[^}]*\}|\s)*+(?:[-–—♪♫\[(]|<v\b|>>|&gt;&gt;|[A-Z][A-Z ]+:)")
_SENTENCE_END = re.compile(r"""(?:[.!?…。！？؟।]["'”’»)]*|[\])♪♫]|--|\s[-–—])\Z""")
_LEAD = re.compile(r"\A(?:[-–—♪♫]|>>|\.\.\.|…|\s)*+")
_TRAIL = re.compile(r"(?:\.\.\.|…)\Z")


@dataclass(frozen=True, slots=True)
class _Cue:
    start: float
    end: float
    lines: list[tuple[int, str]]


@dataclass(slots=True)
class _Turn:
    """Lines of one cue that read on from one to the next."""

    cue: _Cue
    start: int
    raw: str
    lines: int
    head: Marked
    text: Marked
    tail: Marked


def read_srt(data: bytes, options: ReadOptions) -> Document:
    return _document(SourceBuffer.decode(data, options), "SRT")


def read_vtt(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    if not buffer.text.lstrip().startswith("WEBVTT"):
        raise buffer.error("is not valid WebVTT: it doesn't start with WEBVTT", 0)
    language = _LANGUAGE.match(buffer.text)
    if language and options.target:
        buffer.replace(*language.span(1), options.target)
    return replace(_document(buffer, "WebVTT"), source_language=language and language[1])


def _disarm(text: str) -> str:
    """SRT has no escapes, so what would read as a tag or as times gets look-alike signs."""
    return _TAG.sub(lambda tag: tag[0].translate(str.maketrans("<>{}", "‹›()")), text).replace("-->", "→")


def _cues(buffer: SourceBuffer, format: str) -> list[_Cue]:
    cues: list[_Cue] = []
    has_ended = format == "WebVTT"
    for is_text, group in groupby(buffer.lines(), lambda line: bool(line[1].strip())):
        if not is_text:
            has_ended = format == "WebVTT" and not all(line for _, line in group)  # a line of spaces ends no cue
            continue
        block = list(group)
        starts = [number for number, (_, line) in enumerate(block) if _LIKE_TIMES.match(line)]
        if not starts and not (format == "WebVTT" and _NOT_A_CUE.match(block[0][1])):
            if not cues or has_ended or (block[0][1].strip().isdigit() and len(block) > 1):
                raise buffer.error(f"is not valid {format}: a cue has no times", block[min(1, len(block) - 1)][0])
            cues.append(_Cue(cues[-1].start, cues[-1].end, block))  # players read on past a blank line
        for first, after in zip(starts, [*starts[1:], len(block)], strict=True) if starts else ():
            offset, line = block[first]
            if not (times := _TIMES.fullmatch(line)):
                raise buffer.error(f"is not valid {format}: can't read the times {line.strip()[:40]!r}", offset)
            cues.append(_Cue(_seconds(times[1]), _seconds(times[2]), block[first + 1 : after]))
            if after < len(block) and after > first + 1 and block[after - 1][1].strip().isdigit():
                cues[-1].lines.pop()  # the next cue's number, with no blank line before it
            if lines := cues[-1].lines:
                end = lines[-1][0] + len(lines[-1][1])
                buffer.outline.add_block((offset, end), (lines[0][0], end))
    return cues


def _seconds(time: str) -> float:
    clock, _, fraction = re.sub(r",|(?<=:\d\d:\d\d):", ".", time).partition(".")
    whole: int = sum(int(unit) * 60**power for power, unit in enumerate(clock.split(":")[::-1]))
    return whole + float(f"0.{fraction}")


def _plain(raw: str) -> str:
    return _TAG.sub("", raw).strip()


def _code(found: re.Match[str]) -> Code:
    if found["arrow"]:
        return Code(found[0], Role.WORD)
    return Named(found[0], tag_role(found[0]) if found["name"] else Role.ANCHOR, 0, (found["name"] or "").lower())


def _turns(buffer: SourceBuffer, cue: _Cue, unescape: Callable[[str], str]) -> Iterator[_Turn]:
    groups: list[list[tuple[int, str]]] = []
    for start, line in cue.lines:
        if not groups or _NEW_SPEAKER.match(line) or _ends_sentence(groups[-1][-1][1], line):
            groups.append([])
        groups[-1].append((start, line))
    for group in groups:
        (start, _), (last_start, last) = group[0], group[-1]
        raw = buffer.text[start : last_start + len(last)]
        spaced, breaks = _LINE_BREAK.subn(" ", _HARD_SPACE.sub(" ", raw))
        parts = map_text(split(_CODE, spaced, _code), lambda text: unescape(collapse(text)))
        head, text, tail = trim(nest(parts))
        if text and isinstance(text[0], str) and (lead := _LEAD.match(text[0])) and lead[0]:
            more_head, text, more_tail = trim([text[0][lead.end() :], *text[1:]])
            head, tail = (*head, lead[0], *more_head), (*more_tail, *tail)
        if has_words(text):
            yield _Turn(cue, start, raw, len(group) + breaks, head, text, tail)


def _ends_sentence(raw: str, following: str) -> bool:
    text, rest = _plain(raw), _plain(following)
    runs_on = rest[:1].islower() or rest.startswith(("...", "…"))
    # Captions that roll up show the last line again, above one whose words are timed.
    if (_TIME_TAG.search(following) and not _TIME_TAG.search(raw)) or (text == rest and " " in text):
        return True
    return bool(_SENTENCE_END.search(text)) and not (runs_on and _TRAIL.search(text))


def _continues(turn: _Turn, following: _Turn) -> bool:
    return (
        following.cue.start - turn.cue.start > 0
        and following.cue.start - turn.cue.end <= LONGEST_PAUSE
        and not _ends_sentence(turn.raw, following.raw)
        and not (_NEW_SPEAKER.match(following.raw) and _voice(following) != (_voice(turn) or "?"))
        and not _TIME_TAG.search(turn.raw + following.raw)
    )


def _voice(turn: _Turn) -> str:
    return "".join(code.raw for code in codes_of(turn.head) if code.raw.startswith("<v"))


def _document(buffer: SourceBuffer, format: str) -> Document:
    sentences: list[list[_Turn]] = []
    unescape = str if format == "SRT" else html.unescape
    divided = buffer.options.divided
    for turn in (turn for cue in _cues(buffer, format) for turn in _turns(buffer, cue, unescape)):
        last = sentences[-1][-1] if sentences and len(sentences[-1]) < MOST_CUES else None
        is_apart = last and divided is not None and not (last.start in divided and turn.start in divided)
        if not last or is_apart or not _continues(last, turn):
            sentences.append([])
        sentences[-1].append(turn)
    previous = None
    for turns in sentences:
        # Only a sentence that starts its cue has a counterpart that a translation is sure to have.
        key = f"{turns[0].cue.start}" if turns[0].cue is not previous else ""
        escapes = text_escapes("".join(turn.raw for turn in turns))
        _add_sentence(buffer, turns, key, _disarm if format == "SRT" else methodcaller("translate", escapes))
        previous = turns[-1].cue
    return buffer.document(regroups=True)


def _add_sentence(buffer: SourceBuffer, turns: list[_Turn], key: str, escape: Callable[[str], str]) -> None:
    for turn in turns[:-1]:  # dots that only lead on to the next cue are no part of the sentence
        if isinstance(last := turn.text[-1], str) and (trail := _TRAIL.search(last)):
            turn.text, turn.tail = (*turn.text[:-1], last[: trail.start()]), (trail[0], *turn.tail)
    _, text, _ = trim([part for turn in turns for part in (*turn.text, " ")])
    segment = Segment(text, buffer.place(turns[0].start), key)
    for turn in turns[:1] if buffer.options.divided is None else turns:  # each cue's unit holds its sentences
        buffer.add_segments(turn.start, [segment])
    spaced = language_of(buffer.options.target or "").spaced

    def write(number: int, context: WriteContext) -> str | None:
        if segment not in context.translations:
            return None
        parts = _in_time_order(map_text(context.translations[segment], collapse), text)
        share = divide(parts, [len("".join(texts_of(turn.text))) for turn in turns], spaced)[number]
        turn = turns[number]
        lines = [flatten(map_text(line, escape)) for line in wrap(share, turn.lines, len(turn.cue.lines), spaced)]
        line_end = "\\N" if _LINE_BREAK.search(turn.raw) else buffer.newline
        return flatten(map_text(turn.head, escape)) + line_end.join(lines) + flatten(map_text(turn.tail, escape))

    for number, turn in enumerate(turns):
        buffer.edit(turn.start, turn.start + len(turn.raw), partial(write, number))


def _in_time_order(parts: Marked, source: Marked) -> Marked:
    """WebVTT's times within a cue must rise, wherever their words went."""
    times = iter(code for code in codes_of(source) if _TIME_TAG.fullmatch(code.raw))
    return merge(next(times) if isinstance(part, Code) and _TIME_TAG.fullmatch(part.raw) else part for part in parts)
