"""The public translator."""

import os
from collections import OrderedDict, deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import repeat, tee, zip_longest
from typing import Literal
from warnings import warn

from termweave.alignment.symmetrise import grow_diag_final_and
from termweave.backends.endpoint.settings import Endpoint
from termweave.backends.local.backend import LocalBackend
from termweave.backends.protocol import Backend, Calibration, Capability, Context, Submit
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.coverage import ANY_LANGUAGE, closest, pairs_through
from termweave.checkpoints.defaults import route
from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import Model
from termweave.errors import InputError, ModelError, TermweaveError
from termweave.files import StrPath
from termweave.glossary.glossary import Glossary
from termweave.languages.codes import normalise
from termweave.languages.grammar import Formality
from termweave.text.markup import Marked
from termweave.translation.aligning import align_pair
from termweave.translation.methods import parse_method
from termweave.translation.pivot import Pivot, PivotTranslator
from termweave.translation.prepare.context import in_context, neighbours
from termweave.translation.prepare.pins import Sentence
from termweave.translation.prepare.segments import ParsedSegment, take_apart
from termweave.translation.restore.assembly import assemble
from termweave.translation.restore.finishing import Finished
from termweave.translation.results import Alignment, Translation
from termweave.translation.sentence import SentenceTranslator

MAX_BEAM = 64
_REMEMBERED = 1024  # sentences that a stream remembers, to translate repeated ones once

Glossaries = Glossary | Iterable[Glossary | None] | None
Pending = tuple[ParsedSegment, list["Future[list[Finished]]"]]


class Translator:
    """Translates and aligns one language pair. Threads may share it, and their sentences are batched together."""

    def __init__(self, backend: Backend, reuses_repeats: bool = True) -> None:
        """Use `Translator.load`."""
        self._backend, self._reuses_repeats = backend, reuses_repeats

    @classmethod
    def load(
        cls,
        model: StrPath | Sequence[StrPath] | None = None,
        *,
        source: str | None = None,
        target: str | None = None,
        via: str | None = None,
        precision: Literal["int8", "float32"] = "int8",
        device: Literal["cpu", "cuda"] = "cpu",
        threads: int | None = None,
        shortcuts: bool = True,
        endpoint: str | Endpoint | None = None,
    ) -> "Translator":
        """`model` is a Hugging Face name, a folder or "firefox", or several for an ensemble; by default the pair's own.

        A language may be left out where the model leaves no choice. With `via`, text goes through that language, and
        two models take a step each. Without `shortcuts`, search keeps its full beam, the output layer scores every
        token, and repeated sentences are translated again. With an `endpoint`, `model` is a language model there.
        """
        if threads is not None and threads < 1:
            raise InputError("threads must be at least 1")
        source, target, via = (language and normalise(language) for language in (source, target, via))
        names = [model] if isinstance(model, str | os.PathLike) else list(model or ())
        if endpoint is not None:
            return cls(_at_endpoint(endpoint, names, source, target, via), shortcuts)
        if not (source and target):
            source, target = _only_pair(names, source, target, via)
        legs = route(source, target, names, via)
        found = [leg.load() for leg in legs]
        for leg, checkpoints in zip(legs, found, strict=True):
            checkpoints[0].frame(*leg.pair)  # refuse a wrong pair before any weights are prepared
        load = partial(LocalBackend.load, precision=precision, device=device, threads=threads, shortcuts=shortcuts)
        first = load(found[0], legs[0].pair)
        if len(legs) == 1:
            return cls(first, shortcuts)
        is_shared = found[0][0].fingerprint == found[1][0].fingerprint
        second = first.with_pair(*legs[1].pair) if is_shared else load(found[1], legs[1].pair, beside=first)
        return cls(Pivot(first, second), shortcuts)

    def _followed_by(self, second: "Translator") -> "Translator":
        """For a server, which makes further pairs of the models that it has."""
        return Translator(Pivot(self._backend, second._backend), self._reuses_repeats)

    @classmethod
    def _from_memory(
        cls, checkpoint: Checkpoint, model: Model, source: str, target: str, calibration: Calibration | None = None
    ) -> "Translator":
        """For validation during training: it leaves nothing in the cache."""
        return cls(LocalBackend([(checkpoint, model)], (source, target), stored=False, calibration=calibration))

    @property
    def source(self) -> str:
        return self._backend.pair[0]

    @property
    def target(self) -> str:
        return self._backend.pair[1]

    @property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        """All the language pairs that the model covers."""
        return self._backend.pairs

    def with_pair(self, source: str, target: str) -> "Translator":
        """A translator for another of the model's pairs, which shares this one's weights and threads."""
        return Translator(self._backend.with_pair(normalise(source), normalise(target)), self._reuses_repeats)

    def translate(
        self,
        texts: Iterable[str | Marked],
        glossary: Glossaries = None,
        *,
        terms: str = "auto",
        beam: int = 4,
        n_best: int = 1,
        formality: Literal["more", "less"] | None = None,
        contexts: Iterable[Context] | None = None,
    ) -> list[Translation]:
        """One result for each text. `glossary` serves all texts, or is a list with one for each.

        A language model is shown the texts beside each, or else its own of `contexts`.
        """
        return list(
            self.stream(texts, glossary, terms=terms, beam=beam, n_best=n_best, formality=formality, contexts=contexts)
        )

    def stream(
        self,
        texts: Iterable[str | Marked],
        glossary: Glossaries = None,
        *,
        terms: str = "auto",
        beam: int = 4,
        n_best: int = 1,
        formality: Literal["more", "less"] | None = None,
        contexts: Iterable[Context] | None = None,
    ) -> Generator[Translation, None, None]:
        """As `translate`, but results come as they are ready, in order, and only a few hundred texts are held."""
        if isinstance(texts, str):
            raise InputError("give a list of texts, not one string")
        if not (1 <= beam <= MAX_BEAM and 1 <= n_best <= MAX_BEAM):
            raise InputError(f"the beam and the n-best list must be from 1 to {MAX_BEAM} wide")
        if formality not in (None, *Formality):
            raise InputError(f"the formality must be more or less, not {formality!r:.40}")
        language, method = self._backend.target, parse_method(terms, self._backend)
        for one in (self._backend.source, language) if glossary is not None else ():
            if one.lacking:  # Python shows a warning once
                warn(f"{one.lacking} without termweave's extra 'languages'", stacklevel=1)
        if formality and not language.addresses_formally:
            warn(
                f"the formality is left to the model: termweave doesn't know the forms of address of {self.target}",
                stacklevel=2,
            )
        backend, address = self._backend, Formality(formality) if formality else None
        last = SentenceTranslator(backend.second if isinstance(backend, Pivot) else backend, method, n_best, address)
        translator = PivotTranslator(backend, last) if isinstance(backend, Pivot) else last
        segments = self._segments(texts, glossary, contexts)
        return self._stream(segments, translator, backend.submitter(max(beam, n_best)))

    def _segments(
        self, texts: Iterable[str | Marked], glossary: Glossaries, contexts: Iterable[Context] | None
    ) -> Iterator[ParsedSegment]:
        is_read = Capability.INSTRUCT in self._backend.capabilities
        if is_read and contexts is None:
            texts, beside = tee(texts)
            contexts = neighbours(beside)
        remaining = repeat(Context()) if contexts is None else iter(contexts)
        for text, own in _with_glossaries(texts, glossary):
            segment = take_apart(text, own, self._backend)
            if not isinstance(context := next(remaining, None), Context):
                raise InputError("the contexts must hold one Context for each text")
            yield in_context(segment, context) if is_read else segment

    def _stream(
        self, segments: Iterator[ParsedSegment], translator: SentenceTranslator | PivotTranslator, submit: Submit
    ) -> Generator[Translation, None, None]:
        pending: deque[Pending] = deque()
        recent: OrderedDict[Sentence, Future[list[Finished]]] = OrderedDict()
        ahead, window, process = 0, self._backend.window, os.getpid()

        def start(sentence: Sentence) -> "Future[list[Finished]]":
            result = recent.pop(sentence, None) or submit(translator.translate(sentence))
            if self._reuses_repeats:
                recent[sentence] = result
                if len(recent) > _REMEMBERED:
                    recent.popitem(last=False)
            return result

        try:
            for segment in segments:
                pending.append((segment, [start(sentence) for _, sentence in segment.sentences]))
                ahead += len(segment.sentences) or 1
                # Several at a time, since the same work goes faster in a row.
                kept = window - window // 8 if ahead > window else window
                while ahead > kept:
                    ahead -= len(pending[0][1]) or 1
                    yield self._finish(pending, process)
            while pending:
                yield self._finish(pending, process)
        finally:
            for _, results in pending:
                for result in results:
                    result.cancel()

    def _finish(self, pending: deque[Pending], process: int) -> Translation:
        """The oldest segment. Its k-th alternative takes each sentence's k-th, or that sentence's last."""
        if process != os.getpid():
            raise TermweaveError("a stream can't go on in a forked process; start a new one there")
        segment, futures = pending[0]
        lists = [future.result() for future in futures]
        pending.popleft()
        best, *others = (
            assemble(segment, [found[min(rank, len(found) - 1)] for found in lists], self._backend)
            for rank in range(max(map(len, lists), default=1))
        )
        return replace(best, alternatives=tuple(others)) if others else best

    def align(
        self, sources: Iterable[str], targets: Iterable[str], *, reverse: "Translator | None" = None
    ) -> list[Alignment]:
        """Word links for given translations. With a translator for the `reverse` direction, they are symmetrised."""
        sources, targets = list(sources), list(targets)
        if len(sources) != len(targets):
            raise InputError(f"there are {len(sources):,} sources but {len(targets):,} targets")
        if Capability.SCORE | Capability.ALIGN not in self._backend.capabilities:
            raise ModelError(f"{self._backend.name} can't align given translations")
        submit = self._backend.submitter(beam=1)
        align = self._backend.align_pair if isinstance(self._backend, Pivot) else align_pair
        futures = [submit(align(*pair)) for pair in zip(sources, targets, strict=True)]
        try:
            found: list[Alignment] = [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()
        if reverse is None:
            return found
        return [
            replace(one, links=tuple(grow_diag_final_and(one.links, [(i, j) for j, i in other.links])))
            for one, other in zip(found, reverse.align(targets, sources), strict=True)
        ]


def _with_glossaries(
    texts: Iterable[str | Marked], glossary: Glossaries
) -> Iterator[tuple[str | Marked, Glossary | None]]:
    if glossary is None or isinstance(glossary, Glossary):
        yield from zip(texts, repeat(glossary))
        return
    if isinstance(glossary, str | os.PathLike | Mapping):
        raise InputError("make the glossary with Glossary({...}) or Glossary.load(path, source=..., target=...)")
    for text, own in zip_longest(texts, glossary, fillvalue=...):
        if text is ... or own is ...:
            raise InputError("a list of glossaries must have one for each text")
        yield text, own


def _at_endpoint(
    endpoint: str | Endpoint, names: list[StrPath], source: str | None, target: str | None, via: str | None
) -> Backend:
    from termweave.backends.endpoint.backend import EndpointBackend

    if len(names) != 1 or not (source and target):
        raise InputError("an endpoint needs both languages (--from and --to), and one of its models (--model)")
    if via:
        raise InputError("--via doesn't work with an endpoint, whose model translates any pair in one step")
    settings = Endpoint(endpoint) if isinstance(endpoint, str) else endpoint
    return EndpointBackend(settings, str(names[0]), (source, target))


def _only_pair(names: list[StrPath], source: str | None, target: str | None, via: str | None) -> tuple[str, str]:
    if not names:
        raise InputError("name the two languages (--from and --to), or a model that knows its own")
    checkpoint = load_checkpoint(names[0])
    pairs = pairs_through(checkpoint.pairs, load_checkpoint(names[-1]).pairs, via) if via else checkpoint.pairs
    fitting = {
        (source or pair[0], target or pair[1])
        for pair in pairs
        if all(not wanted or closest(wanted, [own]) for wanted, own in zip((source, target), pair, strict=True))
    }
    if len(fitting) != 1 or ANY_LANGUAGE in next(iter(fitting)):
        raise InputError(f"name both languages (--from and --to): {checkpoint.name} doesn't settle them")
    return fitting.pop()
