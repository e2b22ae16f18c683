"""What `--ray local` costs beside a plain run on the same cores, and whether its memory grows with the input.

    python benchmarks/cluster.py speed TEXT.en [--lines 2700]
    python benchmarks/cluster.py rounds

`rounds` gives one worker lines of digits, which need no search, so that it soon gets through ten rounds of input.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

RAY = ("--ray", "local")
ROUND = 2000  # lines of 2,000 characters, which is just under one worker's round


class Run(NamedTuple):
    seconds: float
    mebibytes: float
    written: bytes  # the translation and the report


def mebibytes(process: psutil.Process) -> float:
    """Of it and all that it has started. A shared page, as of the model, counts once."""
    total = 0
    for one in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += one.memory_full_info().pss
    return total / 2**20


def run(lines: list[str], model: str, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        text, output, report = (Path(folder, name) for name in ("in.txt", "out.txt", "report.jsonl"))
        text.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        command = [sys.executable, "-m", "termweave", "translate", text, "-o", output, "--report", report]
        command += ["--from", "en", "--to", "de", "--model", model, *options]
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        while process.returncode is None:
            peak = max(peak, mebibytes(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                _, said = process.communicate(timeout=3)
        if process.returncode:
            sys.exit(said)
        return Run(time.perf_counter() - started, peak, output.read_bytes() + report.read_bytes())


def show_memory(lines: int, tenth: Run, whole: Run) -> None:
    peaks = f"{tenth.mebibytes:.0f} MiB for {lines // 10:,} lines, {whole.mebibytes:.0f} MiB for {lines:,}"
    print(f"peak on Ray: {peaks}; ratio {whole.mebibytes / tenth.mebibytes:.2f}")


def speed(options: argparse.Namespace) -> None:
    lines = list(dict.fromkeys(options.text.read_text("utf-8").splitlines()))[: options.lines]
    run(lines[:1], options.model)  # prepares the model
    tenth = run(lines[::10], options.model, *RAY)
    plain, whole = run(lines, options.model), run(lines, options.model, *RAY)
    steady = (whole.seconds - tenth.seconds) / (1 - len(lines[::10]) / len(lines))
    print(f"plain: {plain.seconds:.1f} s and {plain.mebibytes:.0f} MiB; Ray: {whole.seconds:.1f} s")
    print(f"the same output and report: {whole.written == plain.written}")
    print(f"throughput of the whole command: {plain.seconds / whole.seconds:.0%} of a plain run's")
    print(f"without a start and an end of {whole.seconds - steady:.0f} s: {plain.seconds / steady:.0%}")
    show_memory(len(lines), tenth, whole)


def rounds(options: argparse.Namespace) -> None:
    digits = random.Random(0)
    lines = [str(digits.getrandbits(6640)) for _ in range(10 * ROUND)]
    show_memory(len(lines), *(run(part, options.model, *RAY, "--threads", "1") for part in (lines[:ROUND], lines)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("speed", "rounds"))
    parser.add_argument("text", type=Path, nargs="?")
    parser.add_argument("--lines", type=int, default=2700)
    parser.add_argument("--model", default="google-t5/t5-small")
    options = parser.parse_args()
    if options.part == "speed" and not options.text:
        parser.error("speed needs a text")
    {"speed": speed, "rounds": rounds}[options.part](options)


if __name__ == "__main__":
    main()
