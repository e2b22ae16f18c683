"""`termweave translate` with --resume and --ray."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

from termweave import documents
from termweave.bulk.cluster import Cluster
from termweave.bulk.connection import check_address, connected
from termweave.bulk.job import Job, digest
from termweave.bulk.store import open_store
from termweave.cli.console import progress, say
from termweave.cli.translate.files import files_in, make_folder
from termweave.cli.translate.session import Session
from termweave.errors import InputError
from termweave.files import remove_drafts


def check_cluster(address: str, has_endpoint: bool, is_piped: bool) -> None:
    if has_endpoint:
        raise InputError("--ray doesn't work with an endpoint, whose server does the work; raise --parallel")
    if is_piped:
        raise InputError("--ray reads its lines twice, so name a file, which may be gzipped")
    check_address(address)


def check_resumable(source: Path | None, output: Path | None) -> None:
    if output is None or (output.exists() and not (output.is_file() or output.is_dir())):
        raise InputError("--resume needs a file or a folder to write to; name it with -o")
    if source and source.is_dir() and source.resolve() == output.resolve():
        raise InputError("--resume can't translate a folder in place, as its finished files would be translated again")


def state_file(source: Path | None, output: Path | None) -> Path:
    assert output is not None
    if source and source.is_dir():
        return make_folder(output) / ".termweave.resume"
    return output.parent / f".{output.name}.resume"


@contextmanager
def long_job(
    session: Session,
    models: Iterable[str] | None,
    loading: Mapping[str, Any],
    state: Path | None,
    address: str | None,
    threads: int | None,
) -> Iterator[None]:
    """Makes the session translate through a store. `loading` has the options that its translator was loaded with."""
    session.translator.translate([], session.glossary, **session.settings)  # refuses bad settings, and gives warnings
    with open_store(state) as store:
        session.job = Job(store, session.translator, session.glossary, session.settings, loading)
        if address:
            session.cluster = partial(_on_cluster, session.job, models or (), address, threads)
        yield


@contextmanager
def _on_cluster(job: Job, models: Iterable[str], address: str, most_workers: int | None) -> Iterator[Cluster]:
    """Ray tells of a worker's death on standard output, where the translation may go."""
    with redirect_stdout(sys.stderr), connected(address, job.loading["device"], most_workers) as pool:
        yield (cluster := Cluster(job, models, pool, partial(progress, "on the cluster")))
        cluster.flush()
    say(f"termweave: the cluster translated {cluster.translated:,} texts")


def take_up(
    session: Session,
    source: Path | None,
    memories: Iterable[Path],
    reading: object,
    output: Path | None,
    report: Path | None,
) -> None:
    """Says how the job goes on, and clears the drafts of a killed run. The store's keys see to it that it is right."""
    assert session.job is not None and output is not None
    job, inputs = session.job, [*memories, *filter(None, [source])]
    if source and source.is_dir():
        inputs += filter(documents.format_of, files_in(source, output, lambda error: None))
    read = digest(reading, session.overwrite, session.syntax, list(map(_content, inputs)))
    changed = job.store.changed({**job.facts, "input": read.hex()})
    for path in filter(None, (output, report)):
        remove_drafts(path)
    if changed:
        say(f"termweave: changed since the job stopped: the {', the '.join(changed)}")
    if stored := job.store.count(job.prefix):
        say(f"termweave: the job goes on; {stored:,} translations are saved, and serve wherever their text is the same")
    elif changed:
        say("termweave: the job starts again")


def _content(path: Path) -> str:
    """A pipe can be read only once, and a file that can't be read is reported when its turn comes."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
