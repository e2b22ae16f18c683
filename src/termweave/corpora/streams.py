"""Text files of any size, plain or gzipped, read a piece at a time."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

from termweave.documents.core.encoding import BYTE_ORDER_MARK, Encoding
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath

LONGEST_LINE = MEBIBYTE
_SAMPLE = MEBIBYTE  # the bytes that tell the encoding
_GZIP_MAGIC = b"\x1f\x8b"


class _Rejoined(io.RawIOBase):
    """A stream with its sampled start put back, since a pipe can't seek."""

    def __init__(self, start: bytes, rest: io.BufferedIOBase) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._start.readinto(buffer) or self._rest.readinto(buffer)


@contextmanager
def open_text(path: StrPath, declaration: re.Pattern[str] | None = None) -> Iterator[TextIO]:
    try:
        with ExitStack() as stack:
            plain = stack.enter_context(Path(path).open("rb"))
            file = stack.enter_context(gzip.open(plain)) if plain.peek(2).startswith(_GZIP_MAGIC) else plain
            start = file.read(_SAMPLE)
            whole_lines = start if len(start) < _SAMPLE else start[: start.rfind(b"\n") + 1] or start
            encoding = Encoding.of(whole_lines, path, declaration)
            # Crawled text holds stray carriage returns, which must not shift one side of a corpus.
            newline = "\r" if b"\r" in start and b"\n" not in start else "\n"
            text = io.TextIOWrapper(io.BufferedReader(_Rejoined(start, file)), encoding.codec, newline=newline)
            text.read(len(BYTE_ORDER_MARK) * encoding.marked)
            yield text
    except UnicodeDecodeError as error:
        sample = error.object[max(error.start - 20, 0) : error.end + 20].decode(error.encoding, "replace")
        raise InputError(f"mixes encodings near {sample!r}; save it as UTF-8", path) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file: {error}", path) from error
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path) from error


def read_lines(path: StrPath) -> Iterator[str]:
    with open_text(path) as file:
        for number in count(1):
            if not (line := file.readline(LONGEST_LINE + 1)):
                return
            if len(line) > LONGEST_LINE:
                raise LimitError(f"is longer than the limit of {LONGEST_LINE:,} characters", path, number)
            yield line.rstrip("\r\n")
