"""Gives a trained Transformer the tokens and the parameters that fine-tuning needs."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch

from termweave.checkpoints.checkpoint import Checkpoint, Frame, LearnedTerms
from termweave.checkpoints.description import FACTORS
from termweave.decoding import Floats
from termweave.glossary.annotation import TERMMIND_MARKS
from termweave.models.adapter import weights_of
from termweave.models.term_vectors import TermNetwork
from termweave.text.subwords import SubwordVocabulary, Vocabulary
from termweave.text.words import WordVocabulary
from termweave.training.recipes.finetuning import TermSettings

MOST_CHARACTERS = 2000
_OWN_SHARE = 0.25  # of a new character's first embedding


def missing_characters(vocabulary: Vocabulary, texts: Iterable[str]) -> list[str]:
    """Those that `vocabulary` reads as unknown, the commonest first. Whole-word vocabularies take none."""
    if not isinstance(vocabulary, SubwordVocabulary):
        return []
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(unicodedata.normalize("NFKC", text))
    known = set(vocabulary.pieces)
    unknown = (letter for letter, _ in counts.most_common() if vocabulary.unknown in vocabulary.encode(letter).tokens)
    return [letter for letter in unknown if letter not in known][:MOST_CHARACTERS]


def with_pieces(checkpoint: Checkpoint, source_pieces: Sequence[str], target_pieces: Sequence[str]) -> Checkpoint:
    """The model with more tokens at the end of its vocabularies. Where the two are one, both sides get all."""
    description, vocabularies = checkpoint.transformer, (checkpoint.source_vocabulary, checkpoint.target_vocabulary)
    if list(vocabularies[0].pieces) == list(vocabularies[1].pieces):
        source_pieces = target_pieces = [*source_pieces, *target_pieces]
    source_pieces, target_pieces = (list(dict.fromkeys(pieces)) for pieces in (source_pieces, target_pieces))
    if not source_pieces and not target_pieces:
        return checkpoint
    weights, rng = dict(checkpoint.weights()), np.random.default_rng(0)
    grown: dict[int, Floats] = {}
    for name, old in dict(weights).items():
        if name.startswith(("source_embedding", "target_embedding", "output")):
            side = (vocabularies[0], source_pieces) if name.startswith("source") else (vocabularies[1], target_pieces)
            if id(old) not in grown:  # tied matrices stay one
                grown[id(old)] = np.concatenate([old, _first_rows(old, *side, rng)])
            weights[name] = grown[id(old)]
    source = _extended(vocabularies[0], source_pieces)
    target = source if vocabularies[1] is vocabularies[0] else _extended(vocabularies[1], target_pieces)
    sizes = replace(description, source_vocabulary=len(source.pieces), target_vocabulary=len(target.pieces))
    return replace(
        checkpoint, description=sizes, source_vocabulary=source, target_vocabulary=target, weights=lambda: weights
    )


def _first_rows(table: Floats, vocabulary: Vocabulary, pieces: Sequence[str], rng: np.random.Generator) -> Floats:
    """A new token starts between the unknown token and its other case, its base letter or noise.

    A character starts near the unknown token, which stood for it so far. Halfway to its base letter, t5-small's Ä
    begins hundreds of times less likely.
    """
    ids = {piece: token for token, piece in enumerate(vocabulary.pieces)}
    rows = np.empty((len(pieces), *table.shape[1:]), np.float32)
    mean, spread = table.mean(axis=0), table.std(axis=0)
    for index, piece in enumerate(pieces):
        letter = ids.get(piece.swapcase(), ids.get(unicodedata.normalize("NFD", piece)[0])) if len(piece) == 1 else None
        own = rng.normal(mean, spread) if letter is None else table[letter] + rng.normal(0, spread / 4)
        share = _OWN_SHARE if len(piece) == 1 else 0.5
        rows[index] = (1 - share) * table[vocabulary.unknown] + share * own
    return rows


def _extended(vocabulary: Vocabulary, pieces: Sequence[str]) -> Vocabulary:
    if isinstance(vocabulary, SubwordVocabulary):
        return SubwordVocabulary(vocabulary.segmenter, [*vocabulary.pieces, *pieces], vocabulary.unknown)
    return WordVocabulary([*vocabulary.pieces, *pieces], vocabulary.unknown)


def with_method(checkpoint: Checkpoint, settings: TermSettings) -> Checkpoint:
    """The model, ready to learn a term method. What it already has for that method is kept."""
    if settings.chosen is None:
        return replace(checkpoint, terms=None)
    description, learned = checkpoint.transformer, LearnedTerms(settings.chosen)
    new: dict[str, Floats] = {}
    if settings.method == "termmind":
        checkpoint = _with_marks(checkpoint)
        learned = replace(learned, marks=tuple(map(checkpoint.source_vocabulary.pieces.index, TERMMIND_MARKS)))
    elif settings.method == "append" and not description.factors:
        checkpoint = replace(checkpoint, description=replace(description, factors=True))
        new = {"factor_embedding.weight": np.zeros((FACTORS, description.width), np.float32)}
    elif settings.method == "vectors":
        learned = replace(
            learned, inference_mask=settings.inference_mask, inflected=settings.inflected, switched=settings.switched
        )
        if not description.term_vectors:
            checkpoint = replace(checkpoint, description=replace(description, term_vectors=True))
            new = _first_term_weights(checkpoint)
    weights = {**checkpoint.weights(), **new}
    return replace(checkpoint, terms=learned, weights=lambda: weights)


def _with_marks(checkpoint: Checkpoint) -> Checkpoint:
    grown = with_pieces(
        checkpoint, [mark for mark in TERMMIND_MARKS if mark not in checkpoint.source_vocabulary.pieces], []
    )
    never_written = range(len(checkpoint.target_vocabulary.pieces), len(grown.target_vocabulary.pieces))

    def frame(source: str, target: str) -> Frame:
        plain = checkpoint.frames(source, target)
        return replace(plain, banned=(*plain.banned, *never_written))

    return replace(grown, frames=frame)


def _first_term_weights(checkpoint: Checkpoint) -> dict[str, Floats]:
    """Term vectors start at the size of the normed states that they join."""
    description, weights = checkpoint.transformer, checkpoint.weights()
    network, last = TermNetwork(description), description.encoder_layers - 1
    inner = [weights[f"encoder.layers.{index}.self_attention_norm.weight"] for index in range(last + 1)]
    final = weights[
        "encoder.norm.weight" if description.pre_norm else f"encoder.layers.{last}.feed_forward_norm.weight"
    ]
    network.encoder.scale.data = torch.tensor(np.mean(inner, axis=0))
    network.decoder.scale.data = torch.tensor(final)
    return {f"terms.{name}": values for name, values in weights_of(network).items()}
