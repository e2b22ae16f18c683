"""A translator that takes from a store what it has, and adds the rest."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from importlib.metadata import version
from itertools import chain, repeat, tee
from typing import Any, NamedTuple

from termweave.backends.protocol import Capability, Context
from termweave.bulk.records import decode, encode, portable
from termweave.bulk.store import Store
from termweave.glossary.glossary import Glossary, beyond
from termweave.text.markup import Marked
from termweave.translation.results import Translation
from termweave.translation.translator import Glossaries, Translator


class Wanted(NamedTuple):
    """One text to translate."""

    key: bytes
    text: str | Marked
    terms: Glossary  # its own, beside the job's
    context: Context
    record: str | None  # its translation, if the store has it


def digest(*facts: object) -> bytes:
    return blake2b(ascii(facts).encode(), digest_size=16).digest()


def installation(translator: Translator) -> str:
    """What, of the installed software, can change a translation."""
    lacks_grammar = translator._backend.source.lacking or translator._backend.target.lacking
    return f"termweave {version('termweave')}" + " without the extra 'languages'" * bool(lacks_grammar)


@dataclass(frozen=True)
class Job:
    """The output is always written anew from the store, so it can't show where a run was interrupted."""

    store: Store
    translator: Translator
    glossary: Glossary
    settings: Mapping[str, Any]  # for `Translator.stream`
    loading: Mapping[str, Any]  # those options of `Translator.load` that can change a translation

    @cached_property
    def facts(self) -> dict[str, str]:
        """A digest of each thing that all translations depend on."""
        facts = {
            "model": self.translator._backend.fingerprint,
            "glossary": list(self.glossary),
            "options": (self.translator.source, self.translator.target, self.settings, self.loading),
            "installation": installation(self.translator),
        }
        return {name: digest(fact).hex() for name, fact in facts.items()}

    @cached_property
    def prefix(self) -> bytes:
        """Of its keys. Records under other facts stay, so a run with a forgotten option costs no work."""
        return digest(self.facts)[:8]

    def wanted(
        self, texts: Iterable[str | Marked], glossary: Glossaries, contexts: Iterable[Context]
    ) -> Iterator[Wanted]:
        glossaries = repeat(glossary) if glossary is None or isinstance(glossary, Glossary) else glossary
        is_read = Capability.INSTRUCT in self.translator._backend.capabilities
        for text, layered, context in zip(texts, glossaries, contexts, strict=False):
            terms, context = beyond(self.glossary, layered), context if is_read else Context()
            key = self.prefix + digest(portable(text), list(terms), context)
            yield Wanted(key, text, terms, context, self.store.get(key))

    def stream(
        self, texts: Iterable[str | Marked], glossary: Glossaries, *, contexts: Iterable[Context], **settings: Any
    ) -> Iterator[Translation]:
        wanted = self.wanted(texts, glossary, contexts)
        for one in wanted:
            if one.record is None:
                yield from self._translating(chain([one], wanted))
            else:
                yield decode(one.record, one.text)

    def _translating(self, wanted: Iterator[Wanted]) -> Iterator[Translation]:
        """A stored text keeps its place in the stream as a blank, or reading ahead would hold any number of them."""
        wanted, for_texts, for_terms, for_contexts = tee(wanted, 4)
        results = self.translator.stream(
            ("" if one.record else portable(one.text) for one in for_texts),
            (Glossary.layered(self.glossary, one.terms) for one in for_terms),
            contexts=(one.context for one in for_contexts),
            **self.settings,
        )
        with closing(results):
            for result, one in zip(results, wanted, strict=True):
                if (record := one.record) is None:
                    self.store.add([(one.key, record := encode(result))])
                yield decode(record, one.text)
