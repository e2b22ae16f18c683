"""What /metrics reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from termweave.translation.results import Translation

_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 120)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("termweave_requests", "Answered requests", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "termweave_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=registry
        )
        self.in_flight = Gauge("termweave_requests_in_flight", "Requests being answered", registry=registry)
        self.documents = Gauge("termweave_documents_unfinished", "Documents queued or begun", registry=registry)
        self._characters = Counter("termweave_characters", "Source characters translated", registry=registry)
        self._terms = Counter("termweave_terms", "Glossary terms met", ["status"], registry=registry)

    def count(self, translation: Translation) -> None:
        self._characters.inc(len(translation.source))
        for term in translation.terms:
            self._terms.labels(term.status.value).inc()

    @property
    def characters(self) -> int:
        return int(next(iter(self._characters.collect())).samples[0].value)
