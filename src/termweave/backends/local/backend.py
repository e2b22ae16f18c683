"""The back end for models that run in this process."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from termweave.backends.local.direction import Direction
from termweave.backends.local.preparing import calibration_of, load_models, probe_sentences
from termweave.backends.local.scheduler import BatchKey, Caller, Scheduler, Scoring, Task
from termweave.backends.local.unknowns import can_spell, resolve_unknowns
from termweave.backends.protocol import Calibration, Candidate, Capability, Request, Result, ScoreRequest, Submit, Work
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.decoding import Model
from termweave.engine.loading import with_preview, with_shortlist
from termweave.engine.model import Engine
from termweave.errors import LimitError, ModelError
from termweave.languages import language_of
from termweave.search.ensemble import Ensemble
from termweave.search.jobs import Job, Settings
from termweave.text.edits import Edited, span_array
from termweave.text.subwords import SubwordVocabulary, decode

MAX_SCORED_TOKENS = 1024
_ONE_RARE_WORD = -10.0  # the log of its share of the unknown token's probability, in a model of whole words
_ENGINE_ROWS, _TORCH_ROWS = 128, 192

TokenWork = Generator[Job | Scoring, Any, Result]


class LocalBackend:
    """One model, or an ensemble. Weights that aren't `stored` in files leave nothing in the cache."""

    def __init__(
        self,
        members: Sequence[tuple[Checkpoint, Model]],
        pair: tuple[str, str],
        scheduler: Scheduler | None = None,
        shortcuts: bool = True,
        stored: bool = True,
        calibration: Calibration | None = None,
    ) -> None:
        (checkpoint, model), models = members[0], [model for _, model in members]
        self._members, self._shortcuts, self._stored = members, shortcuts, stored
        self._scheduler = scheduler or _scheduler_for(models)
        self.name, self.pair, self.pairs = checkpoint.name, pair, checkpoint.pairs
        self.fingerprint = "+".join(one.fingerprint for one, _ in members)
        self.source, self.target = map(language_of, pair)
        self.term_method: str | None = checkpoint.terms.method if checkpoint.terms else None
        self.capabilities = ~(Capability.INSTRUCT | Capability.TERMS | Capability.SWITCH)
        if checkpoint.terms:
            self.capabilities |= Capability.TERMS | Capability.SWITCH if checkpoint.terms.switched else Capability.TERMS
        self.window = 2 * self._scheduler.rows * self._scheduler.workers
        frame = checkpoint.frame(*pair)
        if any(other.frame(*pair) != frame for other, _ in members):
            raise ModelError("the models of an ensemble must expect the same marks around a sentence")
        probes = probe_sentences(checkpoint, self.source)
        if shortcuts and stored and len(members) == 1 and isinstance(model, Engine):
            if checkpoint.shortlist:
                model = with_shortlist(model)
            else:
                model = with_preview(model, checkpoint, frame, probes, self.source)
        else:
            checkpoint = replace(checkpoint, shortlist=None)
        self.direction = Direction(checkpoint, Ensemble(models) if len(models) > 1 else model, frame, self.target)
        self.calibration = Calibration()
        self.calibration = calibration or calibration_of(self, self.direction, probes, stored)

    @classmethod
    def load(
        cls,
        checkpoints: Sequence[Checkpoint],
        pair: tuple[str, str],
        precision: str = "int8",
        device: str = "cpu",
        threads: int | None = None,
        shortcuts: bool = True,
        beside: "LocalBackend | None" = None,
    ) -> "LocalBackend":
        """It shares the threads of the one that it works `beside`, if both are of one kind."""
        checkpoints[0].frame(*pair)  # refuse a wrong pair before the weights are prepared
        models = load_models(checkpoints, precision, device)
        scheduler = _scheduler_for(models, device, threads)
        if beside and beside._scheduler.rows == scheduler.rows:
            scheduler = beside._scheduler
        return cls(list(zip(checkpoints, models, strict=True)), pair, scheduler, shortcuts)

    def with_pair(self, source: str, target: str) -> "LocalBackend":
        return LocalBackend(self._members, (source, target), self._scheduler, self._shortcuts, self._stored)

    def can_read(self, character: str) -> bool:
        """A model of whole words meets unknown ones all the time, and replaces them by attention."""
        vocabulary = self.direction.checkpoint.source_vocabulary
        return not isinstance(vocabulary, SubwordVocabulary) or can_spell(vocabulary, character)

    def length(self, text: str) -> int:
        """A run of unknown letters is one token however long it is, so characters count too."""
        return max(len(self.direction.checkpoint.source_vocabulary.encode(text).tokens), len(text) // 8)

    def submitter(self, beam: int) -> Submit:
        learned, layer, caller = self.direction.checkpoint.terms, self.calibration.alignment_layer, Caller()
        settings = Settings(beam, inference_mask=bool(learned and learned.inference_mask), view=layer)
        key = BatchKey(self.direction, settings if self._shortcuts else replace(settings, margin=None))

        def submit(work: Work[Result]) -> "Future[Result]":
            self._scheduler.submit(caller, task := Task(key, self._in_tokens(work)))
            return task.result

        return submit

    def _in_tokens(self, work: Work[Result]) -> TokenWork[Result]:
        try:
            request = next(work)
            while True:
                answering = self._translate(request) if isinstance(request, Request) else self._score(request)
                request = work.send((yield from answering))
        except StopIteration as stop:
            result: Result = stop.value
            return result

    def _translate(self, request: Request) -> TokenWork[list[Candidate]]:
        direction, candidates = self.direction, []
        job, source_spans = direction.job_for(request)
        for hypothesis in (yield job):
            text, spans = decode(direction.checkpoint.target_vocabulary, hypothesis.tokens)
            alignment = direction.alignment(source_spans, spans, hypothesis.attention)
            if edits := resolve_unknowns(text, alignment, request, direction):
                edited = Edited(text, edits)
                text, alignment = edited.text, replace(alignment, target=edited.forward(alignment.target))
            candidates.append(Candidate(text, hypothesis.score, alignment, len(spans) >= job.max_length))
        return candidates

    def _score(self, request: ScoreRequest) -> TokenWork[list[Candidate]]:
        direction, checkpoint = self.direction, self.direction.checkpoint
        sources = {text: checkpoint.source_vocabulary.encode(text) for text in {text for text, _ in request.pairs}}
        encoded = [(sources[source], checkpoint.target_vocabulary.encode(target)) for source, target in request.pairs]
        for (text, _), (source, target) in zip(request.pairs, encoded, strict=True):
            if max(len(source.tokens), len(target.tokens)) > MAX_SCORED_TOKENS:
                limit = f"{MAX_SCORED_TOKENS:,} tokens a side"
                raise LimitError(f"the pair that starts {text[:40]!r} is past the limit of {limit}")
        ending, layer = (direction.frame.end,) * request.complete, self.calibration.alignment_layer
        scored = yield Scoring(
            [(direction.framed(source.tokens), target.tokens + ending) for source, target in encoded]
        )
        vocabulary = checkpoint.target_vocabulary
        rarity = 0.0 if isinstance(vocabulary, SubwordVocabulary) else _ONE_RARE_WORD
        return [
            Candidate(
                text,
                float(one.log_probs.sum()) + rarity * target.tokens.count(vocabulary.unknown),
                direction.alignment(span_array(source.spans), target.spans, one.aligned(layer)) if ending else None,
            )
            for (_, text), (source, target), one in zip(request.pairs, encoded, scored, strict=True)
        ]


def _scheduler_for(models: Sequence[Model], device: str = "cpu", threads: int | None = None) -> Scheduler:
    """The engine gets a worker for each core. PyTorch gets one, and spreads each operation over the cores itself."""
    if all(isinstance(model, Engine) for model in models):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return Scheduler(threads or cores, _ENGINE_ROWS)
    if threads:
        import torch

        torch.set_num_threads(threads)
    return Scheduler(1, _TORCH_ROWS * (8 if device == "cuda" else 1))
