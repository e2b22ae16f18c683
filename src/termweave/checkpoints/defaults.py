"""Which models translate a pair: those that the user names, or the defaults in `defaults.toml`."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from termweave.checkpoints import hub, mozilla
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.coverage import Pair, language
from termweave.checkpoints.families import m2m100, t5
from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import InputError, ModelError
from termweave.files import StrPath

FIREFOX = mozilla.NAME
OPUS_MT = "Helsinki-NLP/opus-mt-"
ENGLISH = "en"
_OPUS_CODES = {"nb": "no", "fil": "tl"}


class Leg(NamedTuple):
    """One translation on the way from the source language to the target."""

    source: str
    target: str
    models: tuple[StrPath, ...]  # several make an ensemble
    is_default: bool = False

    @property
    def pair(self) -> Pair:
        return self.source, self.target

    @property
    def is_guess(self) -> bool:
        """The table has no model for the pair, so the default is only the usual name."""
        return self.is_default and not any(_listed(*map(language, self.pair)))

    def __str__(self) -> str:
        return f"{self.source} to {self.target} with {' + '.join(map(str, self.models))}"

    def load(self) -> list[Checkpoint]:
        """Where a default can't be had, the error names others: a model never changes silently."""
        try:
            return [load_checkpoint(name, self.pair) for name in self.models]
        except hub.DownloadError as error:
            if not self.is_default:
                raise
            cause = f"the default model {self.models[0]} can't be downloaded: {error.cause}"
            raise ModelError(f"{cause}; {_advice(self)}") from error


def route(source: str, target: str, models: Sequence[StrPath] = (), via: str | None = None) -> tuple[Leg, ...]:
    """One leg or two, decided without the network. Through another language, two `models` take a leg each."""
    own = language(source), language(target)
    if via is None and ENGLISH not in own and own[0] != own[1]:
        has_no_default = not models and set(own) <= languages() and not _default(source, target)
        via = ENGLISH if has_no_default or list(models) == [FIREFOX] else None
    if via is None:
        return (_leg(source, target, models),)
    if language(via) in own:
        raise InputError(f"--via must name a third language, beside {source} and {target}")
    if len(models) > 2:
        raise InputError("with --via, name two models, one for each step, or one model for both")
    return _leg(source, via, models[:1]), _leg(via, target, models[-1:])


def describe(legs: Sequence[Leg]) -> str:
    return ", then ".join(map(str, legs))


@cache
def languages() -> frozenset[str]:
    """Those whose pairs the table decides."""
    return frozenset([ENGLISH, *_table()[FIREFOX].split()])


def _leg(source: str, target: str, models: Sequence[StrPath]) -> Leg:
    names = tuple(models) or (_default(source, target) or _opus_name(source, target),)
    return Leg(source, target, names, is_default=not models)


def _default(source: str, target: str) -> str | None:
    """The pair's own OPUS-MT model also wins if the table doesn't know it but the user has it, and so has used it."""
    name = _opus_name(source, target)
    return name if hub.cached_folder(name) else next(_listed(language(source), language(target)), None)


def _opus_name(source: str, target: str) -> str:
    return OPUS_MT + "-".join(_OPUS_CODES.get(code, code) for code in map(language, (source, target)))


def _listed(source: str, target: str) -> Iterator[str]:
    """The table's models for a pair, in the order of choice."""
    table = _table()
    if target in table["opus-mt"].get(source, "").split():
        yield _opus_name(source, target)
    if source != target:
        if ENGLISH in (source, target) and {source, target} <= languages():
            yield FIREFOX
        for name, (sources, targets) in table["other-opus-mt"].items():
            if source in sources.split() and target in targets.split():
                yield OPUS_MT + name


def _advice(leg: Leg) -> str:
    pair = language(leg.source), language(leg.target)
    others = [name for name in _listed(*pair) if name not in leg.models][:1]
    if pair in t5.USUAL_PREFIXES:
        others.append("google-t5/t5-small")
    elif set(pair) <= m2m100.LANGUAGES:
        others.append("facebook/m2m100_418M")
    ways = [f"--model {name}" for name in others]
    if ENGLISH not in pair and set(pair) <= languages():
        ways.append(f"--via {ENGLISH}")
    if ways:
        return f"{' or '.join(ways)} also covers {leg.source} to {leg.target}"
    return f"name a --model for {leg.source} to {leg.target}" + f", or try --via {ENGLISH}" * (ENGLISH not in pair)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
