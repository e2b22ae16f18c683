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

_MOST_RETRIES = 5  # of a chunk whose worker died, so that one which kills every worker ends the job


@dataclass
class Actor:
    """Ray Data's rows are tables of plain values, so each holds one pickle."""

    worker: Worker

    def __call__(self, batch: Mapping[str, Sequence[bytes]]) -> dict[str, list[bytes]]:
        try:
            return {"records": [pickle.dumps(self.worker(pickle.loads(chunk))) for chunk in batch["chunk"]]}
        except TermweaveError as error:  # raised, it would reach the driver as a traceback
            return {"records": [pickle.dumps(ModelError(f"a worker of the cluster failed: {error}"))]}


class RayPool:
    """With one worker on each `resource`, which is "CPU" or "GPU"."""

    def __init__(self, resource: str, most_workers: int | None) -> None:
        self.resource, self._most_workers = resource, most_workers
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # nothing else limits the retries yet

    def available(self) -> int:
        return int(ray.cluster_resources().get(self.resource, 0))

    def size(self) -> int:
        count = max(self.available(), 1)
        return min(count, self._most_workers or count)

    def map(self, worker: Worker, chunks: Sequence[Chunk]) -> Iterator[Records]:
        """The pool may grow past the cluster's present size, which tells an autoscaler to add nodes."""
        most = min(self._most_workers or len(chunks), len(chunks))
        actors = ray.data.ActorPoolStrategy(
            min_size=1, initial_size=min(self.size(), most), max_size=most, max_tasks_in_flight_per_actor=2
        )
        rows = ray.data.from_items([{"chunk": pickle.dumps(one)} for one in chunks], override_num_blocks=len(chunks))
        translated = rows.map_batches(
            Actor,
            fn_constructor_args=(worker,),
            batch_size=None,
            compute=actors,
            num_cpus=1,
            num_gpus=int(self.resource == "GPU"),
            max_task_retries=_MOST_RETRIES,
        )
        try:
            for batch in translated.iter_batches(batch_size=None, prefetch_batches=0):
                for records in map(pickle.loads, batch["records"]):
                    if isinstance(records, ModelError):
                        raise records
                    yield records
        except ray.exceptions.RayError as error:
            raise ModelError(f"the cluster failed: {str(error).strip().splitlines()[-1]}") from error
