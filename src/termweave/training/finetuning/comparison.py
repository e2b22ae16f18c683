"""What fine-tuning gained and what it forgot: a model's translations without terms, before and after."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from termweave.backends.local.preparing import probe_sentences
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.loading import load_checkpoint
from termweave.corpora import Pair
from termweave.engine.loading import load_engine
from termweave.evaluation.quality import chrf
from termweave.languages import language_of
from termweave.text.subwords import decode
from termweave.training.finetuning.run import load_backend
from termweave.training.workspace import TrainingJob
from termweave.translation.translator import Translator


class Change(NamedTuple):
    """Of chrF."""

    before: float
    after: float


class Comparison:
    """Of the job's model with the one that it started from."""

    def __init__(self, base: Checkpoint, job: TrainingJob) -> None:
        self._base, self._job = base, job

    @cached_property
    def _translators(self) -> list[Translator]:
        job, calibration = self._job, load_backend(self._base, self._job).calibration
        return [
            Translator._from_memory(
                checkpoint, load_engine(checkpoint, stored=False), job.source, job.target, calibration
            )
            for checkpoint in (self._base, load_checkpoint(job.folder))
        ]

    def on(self, pairs: Sequence[Pair]) -> Change:
        sources, references = zip(*pairs, strict=True)
        return Change(*(chrf(texts, references).value for texts in self._translate(sources)))

    def agreement(self) -> float | None:
        """On the source language's probes, which have no references: the chrF of the new translations by the old."""
        probes = probe_sentences(self._base, language_of(self._job.source))
        if not probes:
            return None
        before, after = self._translate([decode(self._base.source_vocabulary, probe)[0] for probe in probes])
        return chrf(after, before).value

    def _translate(self, texts: Sequence[str]) -> list[list[str]]:
        beam = self._job.recipe.validation.beam
        return [[result.text for result in translator.translate(texts, beam=beam)] for translator in self._translators]
