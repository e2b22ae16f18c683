"""Options that several commands share."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Option
from typer.core import TyperCommand

from termweave.backends.endpoint.settings import KEY_VARIABLE, MOST_PARALLEL, Endpoint
from termweave.cli.console import say
from termweave.encoding import assuming
from termweave.errors import InputError
from termweave.files import MEBIBYTE, read_text
from termweave.glossary.glossary import Glossary
from termweave.languages.codes import normalise

if TYPE_CHECKING:
    from termweave.translation.translator import Translator


class Command(TyperCommand):
    """Of a setting that is given twice, the last counts. A second language is refused, and a dropped file is named."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--") else [arg])]
        for option in self.params:
            values = dict.fromkeys(value for flag, value in pairwise(words) if flag in option.opts and flag[0] == "-")
            if len(values) > 1 and not option.multiple and option.metavar in ("LANG", "FILE", "DIR", "OUT"):
                cause = f"{option.opts[0]} takes one value, not {' and '.join(values)}"
                if option.metavar == "LANG":
                    raise InputError(f"{cause}; run once for each")
                say(f"termweave: {cause}; the last counts")
        return super().parse_args(ctx, args)


def load_glossaries(paths: Iterable[Path] | None, source: str, target: str) -> Glossary:
    return Glossary.layered(*(Glossary.load(path, source=source, target=target) for path in paths or ()))


def load_translator(
    models: Sequence[str] | None, source: str | None, target: str | None, via: str | None = None, **options: Any
) -> "Translator":
    from termweave.translation.translator import Translator

    if source and target and not options.get("endpoint"):
        announce(source, target, models or (), via)
    return Translator.load(models, source=source, target=target, via=via, **options)


def endpoint_of(url: str | None, prompt: Path | None, parallel: int | None, timeout: float | None) -> Endpoint | None:
    """Only the command line names one, so that no file from elsewhere can send a user's text or key away."""
    settings: dict[str, Any] = {"prompt": prompt, "parallel": parallel, "timeout": timeout}
    settings = {name: value for name, value in settings.items() if value is not None}
    if url is None:
        if settings:
            raise InputError(f"--{next(iter(settings))} works only with --endpoint")
        return None
    if prompt:
        from termweave.backends.endpoint.prompt import Prompt

        template = read_text(prompt, MEBIBYTE)
        try:
            settings["prompt"] = Prompt(template).template
        except InputError as error:
            raise InputError(error.cause, prompt, error.line) from error
    return Endpoint(url, **settings)


def announce(source: str, target: str, models: Sequence[str] = (), via: str | None = None) -> None:
    """Says which models termweave has chosen, before any is downloaded."""
    from termweave.checkpoints.defaults import describe, route

    if not models:
        say(f"termweave: {describe(route(normalise(source), normalise(target), via=via and normalise(via)))}")


def _assume(context: Context, encoding: str | None) -> str | None:
    """Holds for all that the command reads. A file may be read twice, but its guess is told once."""
    say_once = cache(say)
    context.with_resource(assuming(encoding, lambda guess: say_once(f"termweave: warning: {guess}")))
    return encoding


_SOURCE = Option("--from", metavar="LANG", help="The source language, such as en.")
_TARGET = Option("--to", metavar="LANG", help="The target language, such as de.")

Source = Annotated[str, _SOURCE]
Target = Annotated[str, _TARGET]
OptionalSource = Annotated[str | None, _SOURCE]
OptionalTarget = Annotated[str | None, _TARGET]
Via = Annotated[
    str | None, Option(metavar="LANG", help="Translate through this language; two models then take a step each.")
]
Output = Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="Standard output if left out.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", callback=_assume, help="Of text that isn't Unicode, such as windows-1251.")
]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME|DIR", help="A Hugging Face name, a folder, or firefox; several make an ensemble."),
]
Glossaries = Annotated[
    list[Path] | None,
    Option("--glossary", metavar="FILE", help="CSV, TSV, XLSX or TBX; where several conflict, the last wins."),
]
Dialects = Annotated[
    list[str] | None,
    Option("--dialect", metavar="NAME", help="The syntax of strings or pages, such as icu or hugo; else recognised."),
]
Placeholders = Annotated[
    list[str] | None, Option("--placeholder", metavar="PATTERN", help="A regular expression for more text to keep.")
]
_LANGUAGE_MODEL: dict[str, Any] = {"rich_help_panel": "A language model"}
_ENDPOINT = f"An OpenAI-compatible server that has --model. Any key goes in {KEY_VARIABLE}."
EndpointUrl = Annotated[str | None, Option("--endpoint", metavar="URL", help=_ENDPOINT, **_LANGUAGE_MODEL)]
PromptFile = Annotated[
    Path | None, Option("--prompt", metavar="FILE", help="A template in place of termweave's.", **_LANGUAGE_MODEL)
]
Parallel = Annotated[
    int | None, Option(min=1, max=MOST_PARALLEL, help="How many requests run at once; 4 by default.", **_LANGUAGE_MODEL)
]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long one answer may take; 120 by default.", **_LANGUAGE_MODEL)
]
Precision = Annotated[Literal["int8", "float32"], Option(help="The arithmetic of the CPU engine.")]
Device = Annotated[Literal["cpu", "cuda"], Option(help="cuda runs the PyTorch models in half precision.")]
Threads = Annotated[int | None, Option(min=1, max=1024, help="How many cores to use; all of them by default.")]
Shortcuts = Annotated[
    bool,
    Option("--shortcuts/--no-shortcuts", help="Prune the beam, score only likely tokens, and translate repeats once."),
]
