"""`sync`: bringing every translation in line with its source."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from termweave.documents.registry import linked_anchors
from termweave.languages.codes import base, normalise
from termweave.projects import planning, recording
from termweave.projects.cache import LastResult
from termweave.projects.drafting import Drafter, Progress
from termweave.projects.journal import Journal, open_journal
from termweave.projects.lock import Place, State
from termweave.projects.memory import project_memory
from termweave.projects.planning import Spares
from termweave.projects.project import Link, Project
from termweave.projects.settings import Strings, Target
from termweave.projects.terms import Terms, load_terms
from termweave.projects.tracking import Item, Status, Tracking, Work
from termweave.projects.updating import bilingual, prose, strings
from termweave.projects.updating.result import Updated
from termweave.translation.memory import Streams

if TYPE_CHECKING:
    from termweave.backends.endpoint.settings import Endpoint
    from termweave.translation.translator import Translator

Load = Callable[[Strings, str, str, str | None], Streams]  # takes models, the two languages, and any between them

_ROUND = 500  # strings that are translated between two saves, or a tenth of a larger file


@dataclass(slots=True)
class Outcome:
    """What a sync did with one file, or would do."""

    link: Link
    counts: Counter[str] = field(default_factory=Counter)  # translated, copied, carried, adopted, stale, removed
    doubtful: int = 0
    is_changed: bool = False
    is_skipped: bool = False


class Models:
    """Loads each model once, and only when it is asked for. `announce` is told of a default before that."""

    def __init__(
        self,
        threads: int | None = None,
        announce: Callable[[str], None] = lambda legs: None,
        endpoint: "Endpoint | None" = None,
    ) -> None:
        self._threads, self._announce, self._endpoint = threads, announce, endpoint
        self._loaded: dict[object, Translator] = {}

    def __call__(self, models: Strings, source: str, target: str, via: str | None) -> "Translator":
        from termweave.checkpoints.defaults import FIREFOX, describe, route
        from termweave.translation.translator import Translator

        # Only a model that is named has other pairs, and Firefox's name stands for one model for each.
        key = models, via, None if models and FIREFOX not in models else target
        if key not in self._loaded:
            if not (models or self._endpoint):
                self._announce(describe(route(source, target, via=via)))
            self._loaded[key] = Translator.load(
                models, source=source, target=target, via=via, threads=self._threads, endpoint=self._endpoint
            )
        loaded = self._loaded[key]
        return loaded if loaded.target == target else loaded.with_pair(source, target)


@dataclass(frozen=True, slots=True)
class Sync:
    project: Project
    load: Load = field(default_factory=Models)
    refreshes: bool = False
    is_dry_run: bool = False
    uses_cache: bool = False
    warn: Callable[[str], None] = lambda message: None
    progress: Callable[[Link], AbstractContextManager[Progress]] = lambda link: nullcontext(lambda done, total: None)

    def run(self, languages: Iterable[str] = ()) -> list[Outcome]:
        project, names = self.project, self.project.languages(languages)
        with ExitStack() as stack:
            journal = None if self.is_dry_run else stack.enter_context(open_journal(project, self.warn))
            last = LastResult(project, "sync", names) if self.uses_cache else None
            if last and not self.refreshes and (stale := last.load()) is not None:
                return [Outcome(project.links[Place(*place)], Counter(stale=count)) for place, count in stale]
            terms = load_terms(project, self.warn)
            outcomes = [outcome for name in names for outcome in self._language(name, terms[name], journal)]
        for outcome in outcomes:
            outcome.is_skipped = bool(journal and outcome.link.place in journal.skipped)
        if last and journal and not journal.skipped:  # stale translations are all that another run would find
            last.save([(one.link.place, one.counts["stale"]) for one in outcomes if one.counts["stale"]])
        return outcomes

    def _language(self, language: str, terms: Terms, journal: Journal | None) -> Iterator[Outcome]:
        project, target = self.project, self.project.settings.targets[language]
        trackings, orphans = planning.track_language(project, language)
        spares = Spares(project, language, trackings + orphans)
        translator = cache(partial(self._translator, target, journal))
        memory = partial(project_memory, project, language, trackings, self.warn)
        anchors = cache(lambda: linked_anchors(project.path(one.files.link.source) for one in trackings))
        drafter = Drafter(target, terms, translator, memory, anchors)
        for tracking in trackings:
            drafter.progress = partial(self.progress, tracking.files.link)
            yield self._file(tracking, spares, terms, drafter, journal)
        for orphan in orphans:
            if journal:
                reason = "its source is gone" * planning.holds_persons_work(orphan)
                journal.add(orphan.files, None, recording.remembered(orphan), reason)
            yield Outcome(orphan.files.link, Counter(removed=len(orphan.gone)))
        if journal and any(tracking.files.link.is_in_place for tracking in trackings):
            journal.commit()  # the next language may be in the same file

    def _translator(self, target: Target, journal: Journal | None) -> Streams:
        """The lock names a folder as the project does, so that it is the same on every machine."""
        from termweave.checkpoints.defaults import describe, route

        pair = self.project.settings.source, target.language
        names, via = tuple(filter(None, target.model)), target.via and normalise(target.via)
        if via and base(via) in map(base, pair):  # one of the project's own languages needs only one of the steps
            names, via = names[:1] if base(via) == base(target.language) else names[-1:], None
        loaded = self.load(tuple(map(self.project.model_path, names)), *pair, via)
        if journal:
            journal.note_model(target.language, describe(route(*pair, names, via)))
        return loaded

    def _file(
        self, tracking: Tracking, spares: Spares, terms: Terms, drafter: Drafter, journal: Journal | None
    ) -> Outcome:
        link, done = tracking.files.link, set[str]()
        outcome, target = Outcome(link), tracking.files.target
        if target and target.is_prose and not tracking.files.entries and len(target.units) != len(tracking.items):
            counts = f"has {len(target.units):,} paragraphs and its source {len(tracking.items):,}"
            self.warn(f"{tracking.files.name}: {counts}, so their pairing is a guess; see that none now stands twice")
        while True:
            planning.plan(tracking, spares, terms, self.refreshes, done)
            goes_on = journal and planning.put_off(tracking, max(_ROUND, len(tracking.items) // 10))
            if journal:
                updated = self._update(tracking, drafter)
                reason = updated.conflict or "a person's translation didn't fit its new place" * recording.has_lost(
                    tracking, updated
                )
                outcome.is_changed |= (updated.file and updated.file.data) != (
                    tracking.files.target and tracking.files.target.data
                )
                journal.add(tracking.files, updated.file, recording.record(tracking, updated, terms), reason)
            _count(outcome, tracking, is_first=not done)
            if not (journal and goes_on):
                return outcome
            journal.commit()
            if link.place in journal.skipped:
                return outcome
            done |= {item.source.key for item in tracking.items if item.work is Work.TRANSLATE}
            tracking = planning.track(self.project.open_link(link))

    def _update(self, tracking: Tracking, drafter: Drafter) -> Updated:
        files = tracking.files
        if files.link.is_locked:
            return Updated(files.target, {item: item.target for item in tracking.items if item.target})
        kind = prose if files.source.is_prose else bilingual if tracking.is_bilingual else strings
        updated: Updated = kind.update(self.project, tracking, drafter)
        return updated


def _count(outcome: Outcome, tracking: Tracking, is_first: bool) -> None:
    for item in tracking.items:
        if name := _what_happened(item):
            outcome.counts[name] += is_first or name == "translated"
        outcome.doubtful += any(not warning.startswith("memory:") for warning in item.warnings)
    if not tracking.files.link.is_locked:
        outcome.counts["removed"] += sum(bool(unit) for _, unit in tracking.gone)
    outcome.counts["renamed"] += bool(tracking.files.moved_from)
    outcome.counts = +outcome.counts


def _what_happened(item: Item) -> str | None:
    if item.work is Work.TRANSLATE:
        return "translated" if item.state is State.MACHINE else "copied"
    if item.work is Work.COPY:
        return "copied"
    if item.status is Status.STALE:
        return "stale"
    if item.saved:
        return "carried"
    if item.status is Status.PERSON and not item.is_untouched:
        return "adopted"
    return None
