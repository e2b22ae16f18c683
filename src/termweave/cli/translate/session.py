"""What all the inputs of one `termweave translate` share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from termweave.cli.console import say
from termweave.glossary.glossary import Glossary
from termweave.reports.writer import Report
from termweave.translation.results import Translation
from termweave.translation.translator import Translator

if TYPE_CHECKING:
    from termweave.bulk.job import Job
    from termweave.translation.memory import Streams, TranslationMemory

_SHOWN_WARNINGS = 10  # of one file; a report holds them all


@dataclass(slots=True)
class Session:
    translator: Translator
    glossary: Glossary
    settings: Mapping[str, Any]  # for `Translator.stream`
    overwrite: bool
    memory: "TranslationMemory | None" = None
    report: Report | None = None
    syntax: Mapping[str, Any] = field(default_factory=dict)  # for `documents.read`
    job: "Job | None" = None
    # All the input goes through this first, and is then in the job's store.
    cluster: "Callable[[], AbstractContextManager[Streams]] | None" = None

    @property
    def streams(self) -> "Streams":
        return self.job or self.translator

    @contextmanager
    def reporting(self, name: str, place_prefix: str = "") -> Iterator[Callable[[Translation, str], None]]:
        """Gives a function of a result and its place in the file `name`, which shows its warnings and reports it."""
        warnings = 0

        def add(result: Translation, place: str) -> None:
            nonlocal warnings
            if self.report:
                self.report.add(result, place_prefix + place)
            for notice in result.warnings:
                if notice.kind != "memory" and (warnings := warnings + 1) <= _SHOWN_WARNINGS:
                    say(f"{name}, {place}: warning: {notice}")

        yield add
        if warnings > _SHOWN_WARNINGS:
            say(f"{name}: {warnings - _SHOWN_WARNINGS:,} more warnings; --report lists them all")
