"""An upload's guessed encoding, as a warning for its sender and not for the server's log."""

from collections.abc import Iterator
from contextlib import contextmanager

from termweave.encoding import assuming
from termweave.translation.results import Notice

_GUESS = Notice("encoding", "the file is not Unicode, so Windows-1252 was assumed; if that is wrong, save it as UTF-8")


@contextmanager
def noting_guesses() -> Iterator[list[Notice]]:
    """The list holds a notice once an encoding has been guessed in the block."""
    notices: list[Notice] = []
    with assuming(None, lambda _: None if notices else notices.append(_GUESS)):
        yield notices
