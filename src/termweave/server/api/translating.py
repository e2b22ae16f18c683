"""Translation as every protocol needs it: the pair, the glossaries, and giving up when the client has gone."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from termweave.checkpoints.coverage import closest
from termweave.errors import InputError, LimitError
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary
from termweave.languages import language_of
from termweave.languages.codes import english_name, normalise
from termweave.languages.grammar import Formality
from termweave.server.api.deepl.dictionaries import dictionary_pair
from termweave.server.api.texts import SegmentedText
from termweave.server.catalogue import Catalogue, Pair
from termweave.server.detection import Guess, detect
from termweave.server.http import limits
from termweave.server.http.metrics import Metrics
from termweave.server.storage.glossary_store import GlossaryStore
from termweave.translation.results import Translation


@dataclass(frozen=True, slots=True)
class RequestedGlossaries:
    """The glossaries that a request asks for, beside the server's own."""

    ids: Sequence[str] = ()
    entries: Sequence[Entry] = ()


class Translated(NamedTuple):
    source: Guess
    text: str
    results: Sequence[Translation]  # one for each segment; none where the text was in the target language already


@dataclass(frozen=True)
class Translating:
    catalogue: Catalogue
    files: Mapping[Pair, Glossary]
    store: GlossaryStore
    metrics: Metrics

    def glossary(self, pair: Pair, terms: RequestedGlossaries) -> Glossary:
        """A request's own entries win, then its stored glossaries, the first before the rest, then the server's."""
        stored = [self.stored(pair, id) for id in reversed(terms.ids)]
        return Glossary.layered(self.files.get(pair), *stored, Glossary(terms.entries))

    def stored(self, pair: Pair, id: str) -> Glossary:
        """The same object for as long as its entries don't change."""
        return self.store.compiled(id, dictionary_pair(*pair))

    def sources(self, texts: Sequence[str], source: str | None, target: str) -> list[Guess]:
        """Each text's language: `source`, unless that is left out or "auto"."""
        if source and source.lower() != "auto":
            return [Guess(normalise(source), 1.0)] * len(texts)
        if not (expected := self.catalogue.sources_for(target := normalise(target))):
            raise InputError(f"this server doesn't translate to {target}; it serves {self.catalogue}")
        guesses = detect(texts, expected)
        for language, _ in guesses:
            if not closest(language, [*expected, target]):
                raise InputError(
                    f"a text seems to be in {english_name(language)}, which this server doesn't translate to {target}; "
                    "if it isn't, name the source language"
                )
        return guesses

    def translate(
        self,
        texts: Sequence[SegmentedText],
        source: str | None,
        target: str,
        terms: RequestedGlossaries,
        check_client: Callable[[], None],
        /,
        **options: Any,
    ) -> list[Translated]:
        """`check_client` is called between segments, and raises to give up. `options` go to `Translator.stream`."""
        sources = self.sources([_words(text) for text in texts], source, target)
        done = [Translated(guess, text.original, ()) for guess, text in zip(sources, texts, strict=True)]
        for language in dict.fromkeys(guess.language for guess in sources):
            if closest(language, [normalise(target)]) and language not in self.catalogue.sources_for(normalise(target)):
                continue  # it is in the target language already
            pair = self.catalogue.find(language, target)
            own = [index for index, guess in enumerate(sources) if guess.language == language]
            segments = [segment for index in own for segment in texts[index].segments]
            stream = self.catalogue.translator(pair).stream(segments, self.glossary(pair, terms), **options)
            with closing(stream):
                for index in own:
                    results = []
                    for result in islice(stream, len(texts[index].segments)):
                        self.metrics.count(result)
                        results.append(result)
                        check_client()
                    done[index] = Translated(sources[index], texts[index].join(results), results)
        return done


def formality_for(target: str, asked: str | None) -> Formality | None:
    """In DeepL's words: what is only preferred is dropped where the language doesn't have it, and the rest refused."""
    if asked in (None, "default"):
        return None
    if language_of(normalise(target)).addresses_formally:
        return Formality(str(asked).removeprefix("prefer_"))
    if asked in tuple(Formality):
        raise InputError(f"is not supported for {english_name(normalise(target))}", "formality")
    return None


def check_size(texts: Sequence[str]) -> None:
    if len(texts) > limits.TEXTS:
        raise LimitError(f"the request has {len(texts):,} texts, past the limit of {limits.TEXTS:,}")
    if (characters := sum(map(len, texts))) > limits.CHARACTERS:
        raise LimitError(f"the request has {characters:,} characters, past the limit of {limits.CHARACTERS:,}")


def _words(text: SegmentedText) -> str:
    """Without the markup, which would pass for English."""
    parts = (part for segment in text.segments for part in ([segment] if isinstance(segment, str) else segment))
    return " ".join(part for part in parts if isinstance(part, str))
