"""Runs the sentences of all callers in shared batches, on one worker thread a core."""

import os
import threading
from collections import OrderedDict, deque
from collections.abc import Generator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, NamedTuple

from termweave.backends.local.direction import Direction
from termweave.decoding import Source, Tokens
from termweave.search.beam import Batch, new_batch
from termweave.search.jobs import Job, Settings

_IDLE_BEAMS = 2  # kept for each worker, since setting one up takes as long as a few steps
_SHORT = 64  # sentences; a caller that has sent more is a long one
_SCORED_AT_ONCE = 16  # tasks
_URGENT_STEPS = 8  # for each step of the long callers' batch
_STEPS_IN_A_ROW = 16  # at most


class Scoring(NamedTuple):
    """Answered with a `Scored` for each pair, as a `Job` is with its hypotheses."""

    pairs: list[tuple[Source, Tokens]]


class BatchKey(NamedTuple):
    """Tasks that agree in this share a batch."""

    direction: Direction
    settings: Settings
    urgent: bool = False


@dataclass(eq=False, slots=True)
class Caller:
    submitted: int = 0


@dataclass(eq=False, slots=True)
class Task:
    key: BatchKey
    work: Generator[Job | Scoring, Any, Any]
    result: "Future[Any]" = field(default_factory=Future)  # cancelling it drops the task
    ended: bool = False  # as `result.done()`, which takes a lock, and would be asked of every task at every step

    def resume(self, answer: object) -> Job | Scoring | None:
        """Its next job, or None once it has ended."""
        with suppress(InvalidStateError):
            try:
                return self.work.send(answer)
            except StopIteration as stop:
                self.result.set_result(stop.value)
            except Exception as error:
                self.result.set_exception(error)
        return None


Ready = list[tuple[Task, Job | Scoring]]


class Scheduler:
    """Callers take turns, and workers end when work does.

    A long document fills its batch, whose steps are then slow. So short requests that come meanwhile are urgent: they
    get a small batch of their own, which steps more often.
    """

    def __init__(self, workers: int, rows: int) -> None:
        self.workers, self.rows = workers, rows
        self._clear()

    def _clear(self) -> None:
        self._process, self._lock = os.getpid(), threading.Lock()
        self._waiting: OrderedDict[Caller, deque[Task]] = OrderedDict()
        self._urgent: deque[Task] = deque()
        self._unfinished = self._running = 0
        self._idle: deque[tuple[BatchKey, Batch[Task]]] = deque(maxlen=_IDLE_BEAMS * self.workers)

    def submit(self, caller: Caller, task: Task) -> None:
        if self._process != os.getpid():  # a forked child has its parent's counts, but none of its workers
            self._clear()
        task.result.add_done_callback(lambda _: setattr(task, "ended", True))
        with self._lock:
            caller.submitted += 1
            self._unfinished += 1
            if caller.submitted <= _SHORT and any(other.submitted > _SHORT for other in self._waiting):
                task.key = task.key._replace(urgent=True)
                self._urgent.append(task)
            else:
                self._waiting.setdefault(caller, deque()).append(task)
            if self._running < min(self.workers, self._unfinished):
                self._running += 1
                threading.Thread(target=self._work, name="termweave-worker").start()

    def _take(self, wanted: int) -> list[Task]:
        taken: list[Task] = []
        while self._waiting and len(taken) < wanted:
            caller, tasks = self._waiting.popitem(last=False)
            taken.append(tasks.popleft())
            if tasks:
                self._waiting[caller] = tasks
        return taken

    def _take_urgent(self, held: set[Task]) -> list[Task]:
        """An even share, so that the other workers get some too."""
        if not self._urgent:
            return []
        room = self.rows // 3 - sum(task.key.urgent for task in held)
        return [self._urgent.popleft() for _ in range(min(room, -(-len(self._urgent) // self.workers)))]

    def _beam(self, key: BatchKey) -> Batch[Task]:
        with self._lock:
            for idle in self._idle:
                if idle[0] == key:
                    self._idle.remove(idle)
                    return idle[1]
        return new_batch(key.direction.model, key.settings, key.direction.continues_word)

    def _work(self) -> None:
        beams: dict[BatchKey, Batch[Task]] = {}
        ready: Ready = []
        held: set[Task] = set()
        for turn in count():
            # A sentence soon has about three rows. Some room is let build up, so that the encoder gets several at once.
            room = (self.rows - sum(beam.rows for key, beam in beams.items() if not key.urgent)) // 3 - len(ready)
            with self._lock:
                ended = {task for task in held if task.ended}
                held -= ended
                self._unfinished -= len(ended)
                share = -(-self._unfinished // self.workers) - len(held)
                can_join = not held or (room >= self.rows // 32 and all(beam.open for beam in beams.values()))
                taken = self._take(max(min(room, share), not held)) if can_join else []
                taken += self._take_urgent(held)
                if not held and not taken:
                    self._running -= 1
                    return
            held.update(taken)
            ready += [(task, job) for task in taken if not task.ended and (job := task.resume(None))]
            keys = [*beams, *{task.key for task, _ in ready} - beams.keys()]
            only_urgent = turn % _URGENT_STEPS and any(key.urgent for key in keys)
            for key in [key for key in keys if key.urgent or not only_urgent]:
                try:
                    beam = beams[key] = beams.get(key) or self._beam(key)
                    ready = self._step(key, beam, ready, alone=len(keys) == 1)
                except Exception as error:
                    ready = [pair for pair in ready if pair[0].key != key]
                    beams.pop(key, None)
                    for task in held:
                        if task.key == key:
                            with suppress(InvalidStateError):
                                task.result.set_exception(error)
                    continue
                if not beam.rows and not any(task.key == key for task, _ in ready):
                    with self._lock:
                        self._idle.append((key, beams.pop(key)))

    def _step(self, key: BatchKey, beam: Batch[Task], ready: Ready, alone: bool) -> Ready:
        """Adds the batch's ready jobs and advances it. Gives the jobs that still wait, and the retries."""
        if cancelled := [task for task in beam.keys if task.ended]:
            beam.drop(cancelled)
        waiting, own = [pair for pair in ready if pair[0].key != key], [pair for pair in ready if pair[0].key == key]
        jobs = [(task, job) for task, job in own if isinstance(job, Job)]
        scorings = [(task, job) for task, job in own if isinstance(job, Scoring)]
        if beam.open and jobs:
            beam.add(jobs)
        else:
            waiting += jobs
        answers: list[tuple[Task, object]] = list(beam.step()) if beam.rows else []
        # A step pushes Python out of the caches. So while there is a backlog, the answers of several go on together.
        for _ in range(_STEPS_IN_A_ROW - 1 if alone else 0):
            if beam.rows <= self.rows * 3 // 4 or not self._waiting or self._urgent:
                break
            answers += beam.step()
        if now := scorings[:_SCORED_AT_ONCE]:
            pairs = [pair for _, job in now for pair in job.pairs]
            scored = iter(key.direction.model.score([pair[0] for pair in pairs], [pair[1] for pair in pairs]))
            answers += [(task, list(islice(scored, len(job.pairs)))) for task, job in now]
        resumed = ((task, job) for task, answer in answers if (job := task.resume(answer)))
        return [*waiting, *scorings[_SCORED_AT_ONCE:], *resumed]
