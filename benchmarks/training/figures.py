"""Every training figure of docs/results/papers.md. Run it again after an interruption and it goes on.

    python benchmarks/training/figures.py --multi30k DIR --europarl DIR --hansards DIR --joey VENV/bin/python --work DIR

Each row is added to results.json as soon as it is known, and is not measured again while it is there.
That page says what the folders hold. The machine should be otherwise idle.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import wait
from pathlib import Path

import jean
import luong
import quality
import speed
from bench import Bench, Result, Row
from filelock import FileLock

from termweave.files import write_atomically

# Each figure, and the options that it needs.
FIGURES: dict[str, tuple[Callable[[Bench], Iterator[Row]], list[str]]] = {
    "speed": (speed.against_joey, ["multi30k", "joey"]),
    "vocabulary-size": (speed.by_vocabulary_size, []),
    "presets": (quality.presets, ["multi30k"]),
    "attention": (quality.with_and_without_attention, ["multi30k"]),
    "luong": (quality.luong_variants, ["europarl", "hansards"]),
    "luong-sequence": (partial(luong.sequence, luong.WHOLE), ["multi30k"]),
    "luong-sequence-small": (partial(luong.sequence, luong.SMALL), ["multi30k"]),
    "luong-sequence-wider": (partial(luong.sequence, luong.WIDER), ["multi30k"]),
    "large-vocabulary": (partial(jean.large_vocabulary, jean.EUROPARL), ["europarl"]),
    "large-vocabulary-small": (partial(jean.large_vocabulary, jean.SMALL_EUROPARL), ["europarl"]),
    "large-vocabulary-longer": (partial(jean.large_vocabulary, jean.LONGER_EUROPARL), ["europarl"]),
    "large-vocabulary-multi30k": (partial(jean.large_vocabulary, jean.MULTI30K), ["multi30k"]),
    "update-cost": (jean.update_cost, ["europarl"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figures", nargs="*", help=f"any of {', '.join(FIGURES)}; all by default")
    for option in ("multi30k", "europarl", "hansards"):
        parser.add_argument(f"--{option}", type=Path, metavar="DIR")
    parser.add_argument("--joey", type=Path, metavar="PYTHON", help="the interpreter of a venv with Joey NMT 2.3")
    parser.add_argument("--work", type=Path, metavar="DIR", required=True, help="for the models")
    parser.add_argument("--results", type=Path, metavar="DIR", help="beside this script by default")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "--jobs", type=int, default=1, help="rows at a time; only for budgets that are counted in steps"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows whose labels have this")
    parser.add_argument("--share", type=float, default=1.0, help="of each budget to spend; recorded in each row")
    parser.add_argument("--lines", type=int, help="read only this many lines of each file, to try the script")
    options = parser.parse_args()
    for name in (chosen := options.figures or list(FIGURES)):
        if name not in FIGURES:
            parser.error(f"there is no figure {name}")
        if missing := [option for option in FIGURES[name][1] if not getattr(options, option)]:
            parser.error(f"{name} needs --{missing[0]}")
    if (options.lines or options.share != 1) and not options.results:
        parser.error("a shortened run needs a --results folder of its own")

    bench = Bench(options, options.results or Path(__file__).parent, options.work)
    bench.results.mkdir(parents=True, exist_ok=True)
    rows = [(name, row) for name in chosen for row in FIGURES[name][0](replace(bench, work=bench.work / name))]
    rows = [(name, row) for name, row in rows if re.search(options.only, row.label)]
    if missing := _measure_all(bench, rows):
        sys.exit(f"not measured: {'; '.join(missing)}")


def _measure_all(bench: Bench, rows: list[tuple[str, Row]]) -> list[str]:
    """Each row gets a process, so that one that fails stops only those that need it. Gives the missing labels."""
    waiting, running = list(rows), {}
    while True:
        known = _known(bench)
        missing = [(name, row.label) for name, row in rows if row.label not in known[name]]
        for name, row in list(waiting):
            if row.label in known[name]:
                waiting.remove((name, row))
            elif len(running) < bench.options.jobs and not any((name, label) in missing for label in row.needs):
                waiting.remove((name, row))
                (process := get_context("fork").Process(target=_measure, args=(bench, name, row))).start()
                running[process.sentinel] = process
        if not running:
            return [label for _, label in missing]
        for sentinel in wait(running):
            running.pop(sentinel).join()


def _measure(bench: Bench, name: str, row: Row) -> None:
    result = row.measure() | bench.conditions()
    with FileLock(bench.work / "results.lock"):
        results = _known(bench)
        results[name][row.label] = result
        with write_atomically(bench.results / "results.json") as file:
            file.write(json.dumps(results, indent=2).encode() + b"\n")
    print(f"{name}, {row.label}: {result}", flush=True)


def _known(bench: Bench) -> dict[str, dict[str, Result]]:
    path = bench.results / "results.json"
    return defaultdict(dict, json.loads(path.read_bytes()) if path.exists() else {})


if __name__ == "__main__":
    main()
