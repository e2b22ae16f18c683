"""What a word model knows beside its weights: likely translations of each source word (Jean et al. 2015)."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from termweave.decoding import Tokens, check_ids
from termweave.errors import ModelError


@dataclass(frozen=True, slots=True)
class Lexicon:
    common: int  # K: target tokens below this are always candidates; 0 means that decoding uses every word
    translations: Sequence[Sequence[int]]  # for each source token, its K' likeliest target tokens
    dictionary: Mapping[str, str]  # each source word's likeliest translation, also outside the vocabularies

    def candidates(self, source: Tokens) -> Tokens:
        """The tokens beyond the commonest that a translation of `source` may need."""
        return tuple(sorted({target for token in source for target in self.translations[token]}))

    def replace(self, word: str) -> str:
        """What to write for an unknown token aligned with `word`. Names and numbers are copied."""
        return self.dictionary.get(word, word) if word[:1].islower() else word

    def check(self, model: str, source_size: int, target_size: int) -> None:
        if len(self.translations) != source_size or type(self.common) is not int or self.common < 0:
            raise ModelError(f"{model}: its lexicon doesn't fit its vocabularies")
        check_ids(f"{model}: a token of the lexicon", [one for row in self.translations for one in row], target_size)

    def to_json(self) -> bytes:
        fields = {"common": self.common, "translations": self.translations, "dictionary": self.dictionary}
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "Lexicon":
        return cls(**json.loads(data))
