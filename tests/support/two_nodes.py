"""Runs `termweave ARGUMENTS` on a cluster of two nodes on loopback, and kills the second while its worker has a chunk.

Each process that is given a chunk leaves a file NODE.PID in the folder "workers".
"""

import os
import signal
import sys
import time
from pathlib import Path

from termweave.bulk.connection import private_cluster
from termweave.cli.app import main

WORKERS = Path("workers").resolve()


def nodes():
    return {path.stem for path in WORKERS.iterdir()}


if __name__ == "__main__":
    WORKERS.mkdir()
    with private_cluster():
        import ray
        from ray.cluster_utils import Cluster

        from termweave.bulk import ray_pool

        cluster = Cluster()
        quick = {"health_check_period_ms": 300}  # at noticing a dead node
        cluster.add_node(resources={"TPU": 0}, include_dashboard=False, _system_config=quick)
        second = cluster.add_node(resources={"TPU": 0})
        doomed, raylet = second.node_id, second.all_processes["raylet"][0].process.pid

    class Mortal(ray_pool.Actor):
        def __call__(self, batch):
            node = ray.get_runtime_context().get_node_id()
            (WORKERS / f"{node}.{os.getpid()}").touch()
            while len(nodes()) < 2:  # or the first to start would do all the work
                time.sleep(0.1)
            records = super().__call__(batch)
            if node == doomed:
                os.kill(raylet, signal.SIGKILL)
                os.kill(os.getpid(), signal.SIGKILL)
            return records

    ray_pool.Actor = Mortal
    try:
        main([*sys.argv[1:], "--ray", cluster.address])
    finally:
        cluster.shutdown()
