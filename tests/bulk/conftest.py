import pytest
from support import long_jobs

from termweave.bulk.store import Store


@pytest.fixture
def translate(run, tmp_path, monkeypatch):
    """Gives the exit code and the messages."""
    monkeypatch.chdir(tmp_path)
    long_jobs.set_up(tmp_path)
    return lambda *arguments: run("translate", "-o", "out", *long_jobs.OPTIONS, *arguments)[::2]


class Saved(list):
    """The records that jobs have stored. After `limit` distinct ones, the next is answered with Ctrl-C."""

    limit = None


@pytest.fixture
def saved(monkeypatch):
    saved, add = Saved(), Store.add

    def add_or_stop(store, records):
        if saved.limit is not None and len(dict(saved)) >= saved.limit:
            saved.limit = None
            raise KeyboardInterrupt
        add(store, records)
        saved.extend(records)

    monkeypatch.setattr(Store, "add", add_or_stop)
    return saved
