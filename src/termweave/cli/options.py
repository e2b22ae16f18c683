"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

SourceLanguage = Annotated[str | None, Option("--from", metavar="LANG", help="The source language, such as en.")]
TargetLanguage = Annotated[str | None, Option("--to", metavar="LANG", help="The target language, such as de.")]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME|DIR", help="A Hugging Face name or a folder; several make an ensemble."),
]
Glossaries = Annotated[
    list[Path] | None,
    Option("--glossary", metavar="FILE", help="CSV, TSV, XLSX or TBX; where several conflict, the last wins."),
]
Precision = Annotated[Literal["int8", "float32"], Option(help="The arithmetic of the CPU engine.")]
Device = Annotated[Literal["cpu", "cuda"], Option(help="cuda runs the PyTorch models in half precision.")]
Threads = Annotated[int | None, Option(min=1, max=1024, help="How many cores to use; all of them by default.")]
Shortcuts = Annotated[
    bool,
    Option("--shortcuts/--no-shortcuts", help="Prune the beam, score only likely tokens, and translate repeats once."),
]
