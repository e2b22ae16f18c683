"""The ways in which terms reach a translation."""

from dataclasses import dataclass

from termweave.backends.protocol import Backend, Capability
from termweave.errors import InputError, ModelError
from termweave.search.allocators import Allocator

_SEARCHES = {"grid": Allocator.GRID, "dynamic": Allocator.DYNAMIC}
_INPUTS = ("switch", "append", "termmind", "vectors")


@dataclass(frozen=True, slots=True)
class Method:
    shown_by: str | None = None  # how the model is told of terms, one of `_INPUTS`
    allocator: Allocator = Allocator.PLAIN
    retries: bool = False  # whether a sentence that missed a term is translated again in other ways

    @property
    def off(self) -> bool:
        return self == Method()


def check_method(name: str) -> tuple[str | None, Allocator]:
    parts = name.lower().split("+")
    inputs, searches = [part for part in parts if part in _INPUTS], [part for part in parts if part in _SEARCHES]
    if parts not in (["auto"], ["off"]) and (
        len(inputs) > 1 or len(searches) > 1 or len(inputs + searches) < len(parts)
    ):
        known = ", ".join(["auto", "off", *_SEARCHES, *_INPUTS])
        raise InputError(f"unknown term method {name!r}; use {known}, or two such as vectors+dynamic")
    return next(iter(inputs), None), _SEARCHES[searches[0]] if searches else Allocator.PLAIN


def parse_method(name: str, backend: Backend) -> Method:
    shown_by, allocator = check_method(name)
    if name.lower() == "auto":
        return Method(backend.term_method, retries=True)
    if shown_by not in (None, "switch", backend.term_method):
        cause = f"hasn't learned {shown_by}: teach it with termweave finetune --terms {shown_by}"
        raise ModelError(f"{backend.name} {cause}")
    if allocator is not Allocator.PLAIN and Capability.CONSTRAIN not in backend.capabilities:
        raise ModelError(f"{backend.name} can't constrain its search; use --terms auto")
    return Method(shown_by, allocator)
