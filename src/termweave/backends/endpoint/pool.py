"""Threads that wait for a server. Unlike an executor's, they don't keep a process from ending."""

import os
import threading
from collections import OrderedDict, deque
from collections.abc import Callable


class Pool:
    """Callers take turns, so a short request doesn't wait for a long document. Threads end when work does."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._clear()

    def _clear(self) -> None:
        self._process, self._lock, self._running = os.getpid(), threading.Lock(), 0
        self._waiting: OrderedDict[object, deque[Callable[[], None]]] = OrderedDict()

    def submit(self, caller: object, task: Callable[[], None]) -> None:
        if self._process != os.getpid():  # a forked child has none of its parent's threads
            self._clear()
        with self._lock:
            self._waiting.setdefault(caller, deque()).append(task)
            if self._running < self._threads:
                self._running += 1
                threading.Thread(target=self._work, name="termweave-endpoint", daemon=True).start()

    def _work(self) -> None:
        while task := self._take():
            task()

    def _take(self) -> Callable[[], None] | None:
        with self._lock:
            if not self._waiting:
                self._running -= 1
                return None
            caller, tasks = self._waiting.popitem(last=False)
            if len(tasks) > 1:
                self._waiting[caller] = tasks
            return tasks.popleft()
