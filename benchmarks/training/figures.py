"""Every training figure of docs/results/papers.md. Run it again after an interruption and it goes on.

    python benchmarks/training/figures.py --multi30k DIR --europarl DIR --hansards DIR --joey VENV/bin/python --work DIR

Each row is added to results.json as soon as it is known, and is not measured again while it is there.
That page says what the folders hold. The machine should be otherwise idle.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import quality
import speed
from bench import Bench, Row

from termweave.files import write_atomically

# Each figure, and the options that it needs.
FIGURES: dict[str, tuple[Callable[[Bench], Iterator[Row]], list[str]]] = {
    "speed": (speed.against_joey, ["multi30k", "joey"]),
    "vocabulary-size": (speed.by_vocabulary_size, []),
    "presets": (quality.presets, ["multi30k"]),
    "attention": (quality.with_and_without_attention, ["multi30k"]),
    "luong": (quality.luong_variants, ["europarl", "hansards"]),
    "large-vocabulary": (quality.large_vocabulary, ["europarl"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figures", nargs="*", help=f"any of {', '.join(FIGURES)}; all by default")
    for option in ("multi30k", "europarl", "hansards"):
        parser.add_argument(f"--{option}", type=Path, metavar="DIR")
    parser.add_argument("--joey", type=Path, metavar="PYTHON", help="the interpreter of a venv with Joey NMT 2.3")
    parser.add_argument("--work", type=Path, metavar="DIR", required=True, help="for the models")
    parser.add_argument("--results", type=Path, metavar="DIR", help="beside this script by default")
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

    bench = Bench(options, options.results or Path(__file__).parent)
    bench.results.mkdir(parents=True, exist_ok=True)
    path = bench.results / "results.json"
    results = json.loads(path.read_bytes()) if path.exists() else {}
    for name in chosen:
        for label, measure in FIGURES[name][0](bench):
            if label not in results.setdefault(name, {}):
                results[name][label] = measure() | bench.conditions()
                with write_atomically(path) as file:
                    file.write(json.dumps(results, indent=2).encode() + b"\n")
            print(f"{name}, {label}: {results[name][label]}", flush=True)


if __name__ == "__main__":
    main()
