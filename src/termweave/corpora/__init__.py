"""Sentence pairs from parallel text, translation memories and bilingual documents."""

from termweave.corpora.pairs import Pair, read_pairs

__all__ = ["Pair", "read_pairs"]
