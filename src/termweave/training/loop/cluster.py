"""The processes that train together under torchrun. Without torchrun there is one, and nothing is sent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed

from termweave.errors import InputError

Value = TypeVar("Value")
_PATIENCE = timedelta(hours=12)  # the others wait while the leader prepares a large corpus


@dataclass(frozen=True, slots=True)
class Cluster:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """The leader alone writes files, validates and keeps the time."""
        return self.rank == 0

    def from_leader(self, value: Value) -> Value:
        """The leader's `value`. The other processes wait here until it has one."""
        box: list[Any] = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        shared: Value = box[0]
        return shared

    def total(self, value: torch.Tensor) -> float:
        if self.size > 1:
            distributed.all_reduce(value)
        return value.item()


@contextmanager
def join_cluster(device_type: str) -> Iterator[Cluster]:
    device = torch.device(device_type)
    if device_type == "cuda":
        if not torch.cuda.is_available():
            raise InputError("PyTorch finds no GPU here; use --device cpu")
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Cluster(device)
        return
    distributed.init_process_group("nccl" if device_type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Cluster(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
