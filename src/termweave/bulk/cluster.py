"""Fills a job's store on a pool of workers, a round of texts at a time.

Only texts and records travel, so the nodes need no shared storage, and a round bounds the memory that is used.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from termweave.backends.protocol import Context
from termweave.bulk.job import Job, installation
from termweave.bulk.records import portable
from termweave.bulk.worker import Chunk, Records, Worker
from termweave.errors import ModelError
from termweave.glossary.glossary import Glossary
from termweave.progress import Report
from termweave.text.markup import Marked, flatten
from termweave.translation.results import Translation
from termweave.translation.translator import Glossaries

# Sizes are in characters, and each text counts some more for its own cost.
_TEXT = 32
_ROUND, _LARGEST_ROUND = 4 << 20, 256 << 20  # for each worker, whose start then hardly counts; and for all
_SMALLEST_CHUNK, _LARGEST_CHUNK = 4 << 10, 64 << 10
_MOST_TRIES = 5  # of a chunk, so that one which kills every worker ends the job

Progress = Callable[[], AbstractContextManager[Report]]


class Pool(Protocol):
    def size(self) -> int:
        """How many workers it has room for now; at least one."""

    def map(self, worker: Worker, chunks: Mapping[int, Chunk]) -> Iterator[tuple[int, Records]]:
        """In any order, so that no worker waits for a slower one. The chunks of a worker that died are left out."""


class Cluster:
    """Stands in for the translator in a first pass over the input. After `flush`, the store has what it was shown."""

    def __init__(self, job: Job, models: Iterable[str], pool: Pool, progress: Progress) -> None:
        self._job, self._pool, self._progress = job, pool, progress
        names = [str(Path(name).resolve()) if Path(name).exists() else name for name in models]
        loading = {"model": names, "source": job.translator.source, "target": job.translator.target, **job.loading}
        self._worker = Worker(loading, job.glossary, job.settings, installation(job.translator))
        self._round: dict[bytes, tuple[str | Marked, Glossary, int]] = {}
        self._size, self._workers, self.translated = 0, pool.size(), 0

    def stream(
        self, texts: Iterable[str | Marked], glossary: Glossaries, *, contexts: Iterable[Context], **settings: Any
    ) -> Iterator[Translation]:
        """Gives each text back as it is."""
        for one in self._job.wanted(texts, glossary, contexts):
            parts = (one.text,) if isinstance(one.text, str) else one.text
            source = flatten(parts)
            if one.record is None and one.key not in self._round:
                self._round[one.key] = portable(one.text), one.terms, _TEXT + len(source)
                self._size += _TEXT + len(source)
                if self._size > min(_ROUND * self._workers, _LARGEST_ROUND):
                    self.flush()
            yield Translation(source, source, parts=parts)

    def flush(self) -> None:
        if not self._round:
            return
        chunks, total = dict(enumerate(self._chunks())), self.translated + len(self._round)
        self._round, self._size = {}, 0
        with self._progress() as show:
            for _ in range(_MOST_TRIES):
                for number, records in self._pool.map(self._worker, chunks.copy()) if chunks else ():
                    del chunks[number]
                    self._job.store.add(records)
                    self.translated += len(records)
                    show(self.translated, total)
        if chunks:
            raise ModelError(f"the cluster's workers died {_MOST_TRIES} times on the same texts; they may lack memory")
        self._workers = self._pool.size()

    def _chunks(self) -> Iterator[Chunk]:
        """Large ones keep a worker's batch full. They shrink towards the end, so that all workers finish together."""
        chunk, size, left = [], 0, self._size
        for key, (text, terms, own) in self._round.items():
            chunk.append((key, text, terms))
            size, left = size + own, left - own
            if not left or size >= min(max(left // (3 * self._workers), _SMALLEST_CHUNK), _LARGEST_CHUNK):
                yield chunk
                chunk, size = [], 0
