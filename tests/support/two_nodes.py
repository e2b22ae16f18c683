"""Runs `termweave ARGUMENTS` on a cluster of two nodes on loopback, and kills a worker with a chunk in its hands.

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
        cluster.add_node(resources={"TPU": 0}, include_dashboard=False)
        second = cluster.add_node(resources={"TPU": 0}).node_id

    class Mortal(ray_pool.Actor):
        def __call__(self, batch):
            node = ray.get_runtime_context().get_node_id()
            is_doomed = node == second and second not in nodes()
            (WORKERS / f"{node}.{os.getpid()}").touch()
            while len(nodes()) < 2:  # or the first to start would do all the work
                time.sleep(0.1)
            records = super().__call__(batch)
            if is_doomed:
                os.kill(os.getpid(), signal.SIGKILL)
            return records

    ray_pool.Actor = Mortal
    try:
        main([*sys.argv[1:], "--ray", cluster.address])
    finally:
        cluster.shutdown()
