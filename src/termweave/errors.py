"""The exceptions that termweave raises. Each message is one line that a user can act on."""

from importlib.util import find_spec
from os import PathLike


class TermweaveError(Exception):
    """Base of every error that termweave raises on purpose."""


class InputError(TermweaveError):
    """A file, a text or an option can't be used. The message names the file, the place and the cause."""

    def __init__(self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None) -> None:
        self.cause, self.file, self.line = cause, file, line
        place = ", ".join(filter(None, [str(file or ""), f"line {line}" if line else ""]))
        super().__init__(f"{place}: {cause}" if place else cause)


class LimitError(InputError):
    """The input is past a stated limit of size or nesting."""


class ModelError(TermweaveError):
    """A model can't be found or read, or doesn't do what was asked of it."""


class EndpointError(ModelError):
    """A language model's server can't be reached, or refuses. The message never holds the key."""


class MissingExtraError(TermweaveError):
    """The job needs an optional part of the installation."""


def require_torch(purpose: str) -> None:
    if find_spec("torch") is None:
        raise MissingExtraError(f'{purpose} needs PyTorch: install the "train" extra with pip install ".[train]"')
