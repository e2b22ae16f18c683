"""Translation memories: reading them, and reusing or adapting their matches."""

from termweave.translation.memory.reading import read_units
from termweave.translation.memory.reuse import Streams, TranslationMemory

__all__ = ["Streams", "TranslationMemory", "read_units"]
