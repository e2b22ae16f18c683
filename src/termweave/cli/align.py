"""`termweave align`."""

import sys
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from termweave.cli.options import Device, Models, Precision, SourceLanguage, TargetLanguage, Threads
from termweave.cli.progress import progress
from termweave.corpora.lines import read_parallel
from termweave.errors import InputError
from termweave.files import write_atomically
from termweave.reports.heat_map import MAX_PAIRS, write_heat_map
from termweave.translation.results import Alignment
from termweave.translation.translator import Translator

_AT_ONCE = 256


def command(
    source_file: Annotated[Path, Argument(metavar="SOURCE", help="One sentence a line.")],
    target_file: Annotated[Path, Argument(metavar="TARGET", help="Their translations, line for line.")],
    source: SourceLanguage = None,
    target: TargetLanguage = None,
    model: Models = None,
    reverse_model: Annotated[
        list[str] | None, Option(metavar="NAME|DIR", help="A model for the other direction, to symmetrise with.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="LINKS", help="Standard output if left out.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="OUT.svg", help=f"Heat maps of the first {MAX_PAIRS} pairs.")] = None,
    precision: Precision = "int8",
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Link the words of sentence pairs: i-j joins source word i and target word j, counted from 0."""
    if plot and plot.suffix.lower() != ".svg":
        raise InputError("a plot's name must end in .svg", plot)
    rereadable = source_file.is_file() and target_file.is_file()
    total = sum(1 for _ in read_parallel(source_file, target_file)) if rereadable else None
    load = partial(Translator.load, precision=precision, device=device, threads=threads, shortcuts=False)
    translator = load(model, source=source, target=target)
    reverse = load(reverse_model, source=translator.target, target=translator.source) if reverse_model else None
    pairs, done = read_parallel(source_file, target_file), 0
    drawn: list[Alignment] = []
    with write_atomically(output) if output else nullcontext(sys.stdout.buffer) as file, progress("aligning") as show:
        while part := list(islice(pairs, _AT_ONCE)):
            found = translator.align([pair[0] for pair in part], [pair[1] for pair in part], reverse=reverse)
            file.writelines(" ".join(f"{i}-{j}" for i, j in one.links).encode() + b"\n" for one in found)
            drawn += found[: MAX_PAIRS - len(drawn)]
            done += len(part)
            if show:
                show(done, total)
        file.flush()
        if plot:
            write_heat_map(plot, drawn)
