"""Workers as a pool of actors on Ray Data."""

import logging
import pickle
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import ray
import ray.data

from termweave.bulk.worker import Chunk, Records, Worker
from termweave.errors import ModelError, TermweaveError

_MOST_FAILED_STARTS = 5  # of workers, in a row


@dataclass
class Actor:
    """Ray Data's rows are tables of plain values, so each holds one pickle."""

    worker: Worker

    def __call__(self, batch: Mapping[str, Sequence[bytes]]) -> dict[str, list[bytes]]:
        return {"answer": [pickle.dumps(self._answer(*pickle.loads(row))) for row in batch["chunk"]]}

    def _answer(self, number: int, chunk: Chunk) -> tuple[int, Records] | ModelError:
        """An error that is raised here would pass for the worker's death."""
        try:
            return number, self.worker(chunk)
        except Exception as error:
            cause = error if isinstance(error, TermweaveError) else repr(error)
            return ModelError(f"a worker of the cluster failed: {cause}")


class RayPool:
    """With one worker on each `resource`, which is "CPU" or "GPU"."""

    def __init__(self, resource: str, most_workers: int | None) -> None:
        self.resource, self._most_workers = resource, most_workers
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.max_errored_blocks, context.max_consecutive_actor_init_deaths = -1, _MOST_FAILED_STARTS
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # nothing else sets max_restarts yet

    def available(self) -> int:
        return int(ray.cluster_resources().get(self.resource, 0))

    def size(self) -> int:
        count = max(self.available(), 1)
        return min(count, self._most_workers or count)

    def map(self, worker: Worker, chunks: Mapping[int, Chunk]) -> Iterator[tuple[int, Records]]:
        """The pool may grow past the cluster's present size, which tells an autoscaler to add nodes."""
        most = min(self._most_workers or len(chunks), len(chunks))
        actors = ray.data.ActorPoolStrategy(
            min_size=1, initial_size=min(self.size(), most), max_size=most, max_tasks_in_flight_per_actor=2
        )
        rows = [{"chunk": pickle.dumps(numbered)} for numbered in chunks.items()]
        translated = ray.data.from_items(rows, override_num_blocks=len(rows)).map_batches(
            Actor,
            fn_constructor_args=(worker,),
            batch_size=None,
            compute=actors,
            num_cpus=1,
            num_gpus=int(self.resource == "GPU"),
            max_restarts=0,  # an actor that lost its node would wait for ever for a core that an idle one holds
        )
        try:
            for batch in translated.iter_batches(batch_size=None, prefetch_batches=0):
                for answer in map(pickle.loads, batch["answer"]):
                    if isinstance(answer, ModelError):
                        raise answer
                    yield answer
        except ray.exceptions.RayError as error:
            raise ModelError(f"the cluster failed: {str(error).strip().splitlines()[-1]}") from error
