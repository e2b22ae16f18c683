"""Forced decoding of many targets at the cost of their distinct prefixes."""

from collections.abc import Sequence

import numpy as np

from termweave.decoding import Floats, Source, Tokens, table_of
from termweave.engine.runner import Runner


class PrefixTree:
    """One decoder row for each distinct prefix of a distinct source's targets."""

    def __init__(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> None:
        distinct = {source: index for index, source in enumerate(dict.fromkeys(sources))}
        rows: dict[tuple[int, int, int], int] = {}  # (source, the row before, token) -> row
        self.sources = list(distinct)
        self.paths: list[list[int]] = []  # for each target: the rows that predict its tokens
        self.followers: list[list[int]] = []  # for each row: the tokens that come next in some target
        self._histories: list[list[int]] = []
        for source, target in zip(sources, targets, strict=True):
            path: list[int] = []
            sentence = distinct[source]
            for token in source.start + target[:-1]:
                before = path[-1] if path else -1
                path.append(rows.setdefault((sentence, before, token), len(rows)))
                if path[-1] == len(self._histories):
                    self._histories.append(path.copy())
                    self.followers.append([])
            self.paths.append(path[len(source.start) - 1 :][: len(target)])
            for row, token in zip(self.paths[-1], target, strict=True):
                if token not in self.followers[row]:
                    self.followers[row].append(token)
        self.sentences, _, self._tokens = np.array(list(rows), np.int32).T

    def run(self, runner: Runner) -> tuple[Floats, Floats]:
        """Each row's state and attention, as `Runner.decode` gives them."""
        source_slots = runner.encode(self.sources)
        # Histories are padded with -1, which indexes the appended slot 0: the padding of a list of slots.
        slots = np.append(runner.allocate(len(self._tokens), [source_slots]), np.int32(0))
        return runner.decode(self._tokens, slots[table_of(self._histories)], source_slots[self.sentences])
