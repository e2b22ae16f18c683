"""Progress of slow work deep in the library. The library shows none; the command line sets a `display`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

Report = Callable[[int, int | None], None]  # takes how much is done, and the total
display: ContextVar[Callable[[str, bool], AbstractContextManager[Report]]] = ContextVar(
    "display", default=lambda title, logged: nullcontext(lambda done, total: None)
)


def shown_progress(title: str, logged: bool = False) -> AbstractContextManager[Report]:
    """The title of `logged` work is written also where nobody is watching."""
    return display.get()(title, logged)
