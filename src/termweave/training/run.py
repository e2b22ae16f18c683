"""From raw parallel files to a model folder."""

import time
from collections.abc import Callable
from contextlib import nullcontext

import torch

from termweave.training.learner import Learner
from termweave.training.loop.cluster import join_cluster
from termweave.training.loop.cpu import tuned_cpu
from termweave.training.loop.state import Progress
from termweave.training.loop.trainer import Observer, Trainer
from termweave.training.scratch import from_scratch
from termweave.training.workspace import TrainingJob, Workspace

Build = Callable[[Workspace], Learner]


def train(job: TrainingJob, build: Build = from_scratch, observer: Observer | None = None) -> Progress:
    """Run `job`, or resume it. `build` is called at each start, and may keep costly work in the workspace's folder."""
    started = time.monotonic()
    workspace = Workspace(job)
    with tuned_cpu(), join_cluster(job.device) as cluster, workspace.claim() if cluster.leads else nullcontext():
        # The leader builds first, and the others then find its vocabularies and corpus on disk.
        if not cluster.leads:
            cluster.from_leader(None)
        torch.manual_seed(job.recipe.seed)
        learner = build(workspace)
        if cluster.leads:
            cluster.from_leader(None)
        return Trainer(
            learner, workspace, cluster, observer if observer and cluster.leads else Observer(), started
        ).run()
