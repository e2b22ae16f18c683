"""Greedy translation by the two other programs that run these models."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_MARIAN = """
import json, sys, pymarian
print(json.dumps(pymarian.Translator(sys.argv[1]).translate(json.load(sys.stdin))))
"""


def marian(model: Path, vocabularies: Sequence[Path], lines: Sequence[str], options: str = "") -> list[str]:
    """One sentence to a batch, as Marian makes one shortlist for a whole batch."""
    settings = (
        f"--models {model} --vocabs {vocabularies[0]} {vocabularies[1]} --beam-size 1 --mini-batch 1 --maxi-batch 1"
        f" --cpu-threads 1 --workspace 128 --quiet {options}"
    )
    command = [sys.executable, "-c", _MARIAN, settings]
    return json.loads(
        subprocess.run(command, input=json.dumps(lines).encode(), stdout=subprocess.PIPE, check=True).stdout
    )


def fxtranslate(folder: Path, lines: Sequence[str]) -> list[str]:
    """It leaves byte pieces such as <0xC3> in its output. They are decoded here, so that they cost it no BLEU."""
    from fxtranslate import Translator

    model, vocabulary, lists = (next(folder.glob(name)).read_bytes() for name in ("model.*", "vocab.*", "lex.*"))
    found = map(Translator(model, vocabulary, vocabulary, lists).translate, lines)
    return [re.sub(r"(<0x..>)+", lambda run: _decoded(run[0]), text) for text in found]


def _decoded(pieces: str) -> str:
    return bytes.fromhex(re.sub("<0x|>", "", pieces)).decode(errors="replace")
