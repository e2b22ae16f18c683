"""Whether the command's peak memory grows with its input.

    python benchmarks/memory.py TEXT.en [--glossary FILE]

TEXT needs 30,000 distinct lines. The smaller run takes every tenth, so both see the same kind of sentence.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

LINES = 30_000


def peak_mebibytes(lines: list[str], arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        text, output, report = (Path(folder, name) for name in ("in.txt", "out.txt", "report.jsonl"))
        text.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        command = [sys.executable, "-m", "termweave", "translate", text, "-o", output, "--report", report, *arguments]
        _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
        if status or output.read_bytes().count(b"\n") != len(lines):
            sys.exit("the translation failed")
    return usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--glossary")
    options = parser.parse_args()
    lines = list(dict.fromkeys(options.text.read_text("utf-8").splitlines()))[:LINES]
    if len(lines) < LINES:
        parser.error(f"the text has only {len(lines):,} distinct lines")
    arguments = ["--from", "en", "--to", "de", "--model", options.model]
    arguments += ["--glossary", options.glossary] if options.glossary else []
    small, large = peak_mebibytes(lines[::10], arguments), peak_mebibytes(lines, arguments)
    print(f"peak: {small:.0f} MiB for {LINES // 10:,} lines, {large:.0f} MiB for {LINES:,}; ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
