"""Sentence pairs as token ids in memory-mapped files."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from termweave.corpora import Pair
from termweave.decoding import Tokens
from termweave.errors import InputError
from termweave.files import write_atomically

Encoder = Callable[[str], Sequence[int]]


class Corpus:
    """`tokens.int32` holds each source and then its target; `lengths.npy` has their lengths, a row for each pair."""

    def __init__(self, folder: Path) -> None:
        lengths = np.load(folder / "lengths.npy")
        self.lengths = lengths[lengths[:, 0] > 0]
        self.skipped = len(lengths) - len(self.lengths)  # pairs that were too long, or had no tokens
        if not len(self):
            raise InputError("every training pair is too long; raise cleaning.max_length")
        self.tokens = np.asarray(np.memmap(folder / "tokens.int32", dtype=np.int32, mode="r"))
        ends = self.lengths.cumsum(dtype=np.int64).reshape(-1, 2)
        self.starts = ends - self.lengths

    @classmethod
    def cached(cls, folder: Path, pairs: Iterable[Pair], source: Encoder, target: Encoder, max_length: int) -> "Corpus":
        """The corpus in `folder`, which is first written from `pairs` unless it is there already."""
        if not (folder / "lengths.npy").exists():
            folder.mkdir(exist_ok=True)
            lengths = array("i")
            with write_atomically(folder / "tokens.int32") as file:
                for pair in pairs:
                    sides = source(pair[0]), target(pair[1])
                    if not all(0 < len(side) <= max_length for side in sides):
                        sides = (), ()
                    lengths.extend(map(len, sides))
                    file.write(array("i", [*sides[0], *sides[1]]))
            with write_atomically(folder / "lengths.npy") as file:
                np.save(file, np.asarray(lengths).reshape(-1, 2))
        return cls(folder)

    def occurrences(self, sentences: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
        """All tokens on one side of these sentences, and for each the place of its sentence among them."""
        lengths = self.lengths[sentences, side]
        shifts = self.starts[sentences, side] - (lengths.cumsum() - lengths)
        owners = np.arange(len(sentences)).repeat(lengths)
        return self.tokens[np.arange(len(owners)) + shifts[owners]], owners

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> tuple[Tokens, Tokens]:
        start, middle = self.starts[index].tolist()
        end = middle + int(self.lengths[index, 1])
        return tuple(self.tokens[start:middle].tolist()), tuple(self.tokens[middle:end].tolist())
