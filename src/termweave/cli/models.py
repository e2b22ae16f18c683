"""`termweave models`."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Annotated

from typer import Exit, Option

from termweave.checkpoints.coverage import language
from termweave.checkpoints.defaults import ENGLISH, languages, route
from termweave.checkpoints.facts import facts_of
from termweave.cli import options
from termweave.cli.console import say
from termweave.errors import InputError
from termweave.languages.codes import normalise

_HEADER = ("pair", "step", "model", "size", "licence", "cached")
_SHOWN_FAILURES = 3


def command(
    source: options.OptionalSource = None,
    target: options.OptionalTarget = None,
    model: options.Models = None,
    via: options.Via = None,
    test: Annotated[
        bool, Option("--test", help="Run built-in sentences through the model, and say what holds.")
    ] = False,
    threads: options.Threads = None,
) -> None:
    """Say which model serves a pair, its size and licence, and if it is cached. Only --test uses the network."""
    source, target, via = (code and normalise(code) for code in (source, target, via))
    if test:
        _test(model, source, target, via, threads)
    elif (model or via) and not (source and target):
        raise InputError("with --model or --via, name both languages (--from and --to)")
    else:
        _print_table([row for pair in _pairs(source, target) for row in _rows(*pair, model or (), via)])


def _pairs(source: str | None, target: str | None) -> list[tuple[str, str]]:
    """Without either language, those from and into English."""
    if source and target:
        return [(source, target)]
    if not (given := source or target):
        say("These are the pairs with English; --from or --to lists those of another language.")
        return _pairs(ENGLISH, None) + _pairs(None, ENGLISH)
    others = sorted(languages() - {language(given)}) if language(given) in languages() else [ENGLISH]
    return [(source or other, target or other) for other in others]


def _rows(source: str, target: str, models: Sequence[str], via: str | None) -> list[tuple[str, ...]]:
    legs, rows = route(source, target, models, via), list[tuple[str, ...]]()
    for leg in legs:
        step = "-".join(leg.pair) if len(legs) > 1 else "direct"
        for name in map(str, leg.models):
            facts = facts_of(name, leg.pair)
            size = f"{'' if facts.is_here else 'about '}{ceil(facts.size / 1e6):,} MB" if facts.size else "unknown"
            rows.append(
                (f"{source}-{target}", step, name, size, facts.licence or "unknown", "yes" if facts.is_here else "no")
            )
        if leg.is_guess and not facts.is_here:
            say(f"{leg.source} to {leg.target} is outside termweave's table: its model is a guess, and may not exist.")
    return rows


def _print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(_HEADER, *rows, strict=True)]
    for row in (_HEADER, *rows):
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _test(
    models: list[str] | None, source: str | None, target: str | None, via: str | None, threads: int | None
) -> None:
    from termweave.evaluation.soundness import check_model
    from termweave.translation.translator import Translator

    translator = options.load_translator(models, source, target, via, threads=threads)
    exact = partial(Translator.load, models, source=translator.source, target=translator.target, via=via)
    findings = []
    for finding in check_model(translator, exact(precision="float32", shortcuts=False, threads=threads)):
        findings.append(finding)
        passed = finding.total - len(finding.failures)
        print(f"{'holds' if finding.holds else 'FAILS'}  {passed:2} of {finding.total}  {finding.claim}", flush=True)
        for failure in finding.failures[:_SHOWN_FAILURES]:
            print(f"         {failure.source} -> {failure.text[:200]}")
    if not all(finding.holds for finding in findings):
        raise Exit(1)
