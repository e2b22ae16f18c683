"""Text files of any size, plain or gzipped, read a piece at a time."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from termweave.encoding import Declaration, decode_stream
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath

LONGEST_LINE = MEBIBYTE
_GZIP_MAGIC = b"\x1f\x8b"


def read_pieces(path: StrPath, declaration: Declaration = None) -> Iterator[str]:
    try:
        with Path(path).open("rb") as file:
            content = gzip.open(file) if file.peek(2).startswith(_GZIP_MAGIC) else file  # noqa: SIM115
            yield from decode_stream(content, path, declaration)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file: {error}", path) from error
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path) from error


def read_lines(path: StrPath) -> Iterator[str]:
    return chain.from_iterable(split_lines(read_pieces(path), path))


def split_lines(pieces: Iterable[str], name: StrPath) -> Iterator[list[str]]:
    """For each piece of text, the lines that it completes."""
    rest, line_end, done = "", "", 0
    for piece in pieces:
        text = rest + piece
        # Crawled text holds stray carriage returns. They end lines only in a text that starts without any "\n".
        line_end = line_end or ("\n" if "\n" in text else "\r" if "\r" in text[:-1] else "")
        *lines, rest = text.split(line_end or "\n")
        for number, line in enumerate([*lines, rest], done + 1):
            if len(line) > LONGEST_LINE:
                raise LimitError(f"is longer than the limit of {LONGEST_LINE:,} characters", name, number)
        done += len(lines)
        yield [line.rstrip("\r") for line in lines]
    if rest:
        yield [rest.rstrip("\r")]
