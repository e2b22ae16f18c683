"""How the time of the text layer, and of the glossary and corpus readers, grows at ten times the size.

python benchmarks/text_scaling.py [--size CHARACTERS]

Each input is a run of one kind of character. The back end echoes, so no model's time is counted.
"""

import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from termweave import Glossary, InputError, Translator
from termweave.corpora import read_pairs

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.runs import FRAMES, UNITS
from support.scripted import ScriptedBackend

SHORTEST = 0.002  # seconds; a ratio of shorter times is noise


def seconds(job: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    with suppress(InputError):
        job(text)
    return time.process_time() - started


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=3000)
    size = parser.parse_args().size
    translator, glossary = Translator(ScriptedBackend(lambda request: request.text)), Glossary({"folder": "Mappe"})
    with tempfile.TemporaryDirectory() as folder:

        def saved(text: str) -> Path:
            (path := Path(folder, "pairs.tsv")).write_text(f"en\tde\nhouse\tHaus\n{text}\tx\n", "utf-8")
            return path

        jobs: dict[str, Callable[[str], object]] = {
            "text layer": lambda text: translator.translate([text], glossary),
            "glossary reader": lambda text: Glossary.load(saved(text), source="en", target="de"),
            "corpus reader": lambda text: list(read_pairs([saved(text)], "en", "de")),
        }
        for name, job in jobs.items():
            job("Open the folder.")
            rows = []
            for frame in FRAMES:
                for unit in UNITS:
                    small, large = (
                        seconds(job, frame.replace("{}", unit * (n // len(unit)))) for n in (size, 10 * size)
                    )
                    rows.append((large / max(small, SHORTEST), large, frame, unit))
            print(f"{name}: {len(rows)} inputs, the slowest {max(row[1] for row in rows):.2f} s; the steepest:")
            for ratio, large, frame, unit in sorted(rows, reverse=True)[:8]:
                print(f"  {ratio:.1f} times, {large:.2f} s: {unit!r} in {frame!r}")


if __name__ == "__main__":
    main()
