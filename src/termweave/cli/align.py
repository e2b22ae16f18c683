"""`termweave align`."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from termweave.cli import options
from termweave.cli.console import progress
from termweave.cli.outputs import STDOUT, Guard, open_output
from termweave.corpora.lines import read_parallel
from termweave.errors import InputError
from termweave.reports.heat_map import MAX_PAIRS, heat_map
from termweave.translation.results import Alignment

_AT_ONCE = 256


def command(
    source_file: Annotated[Path, Argument(metavar="SOURCE", help="One sentence a line.")],
    target_file: Annotated[Path, Argument(metavar="TARGET", help="Their translations, line for line.")],
    source: options.OptionalSource = None,
    target: options.OptionalTarget = None,
    model: options.Models = None,
    reverse_model: Annotated[
        list[str] | None, Option(metavar="NAME|DIR", help="A model for the other direction, to symmetrise with.")
    ] = None,
    output: options.Output = None,
    encoding: options.Encoding = None,
    plot: Annotated[Path | None, Option(metavar="OUT", help=f"An .svg of the first {MAX_PAIRS} heat maps.")] = None,
    precision: options.Precision = "int8",
    device: options.Device = "cpu",
    threads: options.Threads = None,
) -> None:
    """Link the words of sentence pairs: i-j joins source word i and target word j, counted from 0."""
    if plot and plot.suffix.lower() != ".svg":
        raise InputError("a plot's name must end in .svg", plot)
    Guard(source_file, target_file, models=[*(model or ()), *(reverse_model or ())]).claim(output or STDOUT, plot)
    rereadable = source_file.is_file() and target_file.is_file()
    total = sum(1 for _ in read_parallel(source_file, target_file)) if rereadable else None
    load = partial(options.load_translator, precision=precision, device=device, threads=threads, shortcuts=False)
    translator = load(model, source=source, target=target)
    reverse = load(reverse_model, source=translator.target, target=translator.source) if reverse_model else None
    pairs, done = read_parallel(source_file, target_file), 0
    drawn: list[Alignment] = []
    with open_output(output) as file, progress("aligning") as show:
        while part := list(islice(pairs, _AT_ONCE)):
            found = translator.align([pair[0] for pair in part], [pair[1] for pair in part], reverse=reverse)
            file.writelines(" ".join(f"{i}-{j}" for i, j in one.links).encode() + b"\n" for one in found)
            drawn += found[: MAX_PAIRS - len(drawn)]
            done += len(part)
            show(done, total)
        if plot:
            with open_output(plot) as picture:
                picture.write(heat_map(drawn).encode())
