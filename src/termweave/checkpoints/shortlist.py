"""Marian's binary lexical shortlist (`src/data/shortlist.h`): the target tokens that a sentence is likely to need."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from termweave.checkpoints.weights.tensors import reading
from termweave.decoding import Tokens
from termweave.errors import ModelError

_MAGIC = 0xF11A48D5013417F5
_HEADER = struct.Struct("<6Q")


@dataclass(frozen=True, slots=True, eq=False)
class Shortlist:
    common: int  # target tokens below this are in every sentence's list
    starts: NDArray[np.int64]  # source token i has targets[starts[i] : starts[i + 1]]
    targets: NDArray[np.uint32]
    target_size: int

    def candidates(self, source: Tokens, extra: Tokens = ()) -> Tokens:
        """A sentence's whole list, in order."""
        translations = [self.targets[self.starts[token] : self.starts[token + 1]] for token in source]
        listed = np.zeros(self.target_size, bool)  # np.unique takes several times as long
        listed[: self.common] = listed[np.concatenate([np.array(extra, np.uint32), *translations])] = True
        return tuple(listed.nonzero()[0].tolist())

    @classmethod
    def read(cls, path: Path, source_size: int, target_size: int) -> "Shortlist":
        with reading(path):
            content = path.read_bytes()
            magic, _checksum, common, _most, start_count, target_count = _HEADER.unpack_from(content)
            if magic != _MAGIC:
                raise ValueError("it is not a binary shortlist")
            if len(content) != _HEADER.size + 8 * start_count + 4 * target_count:
                raise ValueError("its size is not the one in its header")
            starts = np.frombuffer(content, "<i8", start_count, _HEADER.size)
            targets = np.frombuffer(content, "<u4", target_count, _HEADER.size + starts.nbytes)
            if starts[0] != 0 or starts[-1] != target_count or (np.diff(starts) < 0).any():
                raise ValueError("its lists overlap")
        if start_count != source_size + 1 or targets.max(initial=0) >= target_size:
            raise ModelError(f"{path}: was made for other vocabularies than the model's")
        return cls(min(common, target_size), starts, targets, target_size)
