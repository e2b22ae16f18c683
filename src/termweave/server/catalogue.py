"""The language pairs that are served, and the model behind each."""

import re
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from cachetools import LRUCache, cached

from termweave.checkpoints.coverage import ANY_LANGUAGE, closest, pairs_through
from termweave.checkpoints.defaults import route
from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import InputError
from termweave.languages.codes import normalise, recognise
from termweave.translation.translator import Translator

Pair = tuple[str, str]
FEW_PAIRS = 32  # with more, nothing is done for every pair: they are neither listed nor prepared ahead
_READY = 64  # prepared pairs that stay in memory


class Catalogue:
    """Models are loaded here and never later. A pair is prepared on first use, which can take many seconds once."""

    def __init__(self, models: Sequence[str], via: str | None = None, **options: Any) -> None:
        """Each model is "NAME", or "en-de=NAME" for one pair. `options` go to `Translator.load`.

        With `via`, the pairs that two of the models make through that language are served too.
        """
        self._models: dict[Pair, Translator] = {}
        self._preparing = threading.Lock()
        # With a condition, callers who ask for a pair that is being prepared wait for that result.
        self._prepared = cached(LRUCache(_READY), condition=threading.Condition())(self._prepare)
        self._via = via and normalise(via)
        loaded: dict[tuple[str, str], Translator] = {}
        named: set[Pair] = set()
        for only, name in map(split_pair, models):
            if options.get("endpoint"):
                if not (only and name) or via:
                    raise InputError("with --endpoint, name each pair and its model, as in --model en-de=NAME")
                if (first := loaded.get((name, ""))) is None:  # its pairs share the limit on parallel requests
                    first = loaded[name, ""] = Translator.load(name, source=only[0], target=only[1], **options)
                self._models[only] = first
                continue
            legs = route(*only, [name] if name else []) if only else ()
            if only and len(legs) > 1:
                named.add(only)
                self._models[only] = Translator.load(name or None, source=only[0], target=only[1], **options)
                continue
            checkpoint = legs[0].load()[0] if legs else load_checkpoint(name)
            name = name or str(legs[0].models[0])
            pairs = [only] if only else [pair for pair in checkpoint.pairs if pair not in named]
            if any(ANY_LANGUAGE in pair for pair in pairs):
                raise InputError(f"{name} doesn't list its languages; name a pair, as in --model de-en={name}")
            if only:
                checkpoint.frame(*only)  # refuses a pair that the model doesn't cover
                named.add(only)
            if (key := (name, checkpoint.fingerprint)) not in loaded and pairs:
                loaded[key] = Translator.load(name, source=pairs[0][0], target=pairs[0][1], **options)
            self._models.update((pair, loaded[key]) for pair in pairs)
        through = pairs_through(self._models, self._models, self._via) if self._via else ()
        if via and not through:
            raise InputError(f"--via {via} needs a model into {via}, and one from {via} into another language")
        self.pairs = list(dict.fromkeys([*self._models, *through]))
        self.targets: dict[str, list[str]] = {}  # by source
        for source, target in self.pairs:
            self.targets.setdefault(source, []).append(target)
        self.all_targets = list(dict.fromkeys(target for _, target in self.pairs))
        for pair in named:
            self.translator(pair)

    def find(self, source: str, target: str) -> Pair:
        """The served pair for what a client asks: ("en", "de") for "EN-US" and "de_AT"."""
        source, target = normalise(source), normalise(target)
        if ours := closest(source, self.sources_for(target)):
            return ours, str(closest(target, self.targets[ours]))
        raise InputError(f"this server doesn't translate {source} to {target}; it serves {self}")

    def sources_for(self, target: str) -> list[str]:
        fitting = {ours for ours in self.all_targets if closest(target, [ours])}
        return [source for source, targets in self.targets.items() if not fitting.isdisjoint(targets)]

    def translator(self, pair: Pair) -> Translator:
        if (model := self._models.get(pair)) is None:
            via = str(self._via)
            return self.translator(self.find(pair[0], via))._followed_by(self.translator(self.find(via, pair[1])))
        return model if pair == (model.source, model.target) else self._prepared(pair)

    def _prepare(self, pair: Pair) -> Translator:
        with self._preparing:  # one at a time, so that new pairs can't take every core
            return self._models[pair].with_pair(*pair)

    def __str__(self) -> str:
        return spell(self.pairs) if len(self.pairs) <= FEW_PAIRS else f"{len(self.pairs):,} language pairs"


def spell(pairs: Iterable[Pair]) -> str:
    return ", ".join(map("-".join, pairs))


def split_pair(argument: str) -> tuple[Pair | None, str]:
    """The two halves of "en-de=NAME". Anything else is a name, which may itself hold "="."""
    if not (found := re.fullmatch(r"([A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,4})+)=(.*)", argument)):
        return None, argument
    written, name = found.groups()
    cuts = [(written[: hyphen.start()], written[hyphen.end() :]) for hyphen in re.finditer("-", written)]
    if len(cuts) > 1:  # in "pt-BR-de", only the capitals tell Brazil from Breton
        cuts = [cut for cut in cuts if re.match("[a-z]{2}", cut[1]) and all(map(recognise, cut))]
    if len(cuts) != 1:
        raise InputError(f"{written!r} is not one language pair; write it as en-de or en-pt-BR")
    return (normalise(cuts[0][0]), normalise(cuts[0][1])), name
