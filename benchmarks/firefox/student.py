"""Trains a student of Firefox's kind with Marian itself, with the settings of mozilla/translations but smaller."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sentencepiece

Sentences = Sequence[Sequence[int]]
SSRU = "--transformer-decoder-autoreg rnn --dec-cell ssru --transformer-ffn-activation relu"


@dataclass(frozen=True)
class Shape:
    width: int
    inner_width: int
    encoder_layers: int
    decoder_layers: int
    vocabulary: int = 32000
    heads: int = 8
    shared: bool = True  # one vocabulary for both languages
    rule: str = "nmt_nfkc"  # SentencePiece's normalisation
    options: str = f"{SSRU} --tied-embeddings-all"


def train_vocabulary(
    path: Path, lines: Sequence[str], size: int, **options: object
) -> sentencepiece.SentencePieceProcessor:
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=file,
            vocab_size=size,
            bos_id=-1,
            eos_id=0,
            unk_id=1,
            user_defined_symbols=["__source__", "__target__", "__done__", "__start__", "__end__", "__sep__"],
            byte_fallback=True,
            split_digits=True,
            num_threads=1,
            minloglevel=2,
            **options,
        )
    return sentencepiece.SentencePieceProcessor(str(path))


def align(sources: Sentences, targets: Sentences, size: int) -> tuple[list[str], np.ndarray]:
    """Each pair's links, and p(target token | source token): IBM's second model with a diagonal prior."""
    table = np.ones((size, size), np.float32)

    def beliefs(source: Sequence[int], target: Sequence[int]) -> np.ndarray:
        rows, columns = ((np.arange(len(side)) + 0.5) / len(side) for side in (source, target))
        joint = table[np.ix_(source, target)] * np.exp(-4 * np.abs(rows[:, None] - columns))
        return joint / joint.sum(axis=0)

    for _ in range(4):
        counts = np.zeros_like(table)
        for source, target in zip(sources, targets, strict=True):
            np.add.at(counts, np.ix_(source, target), beliefs(source, target))
        table = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    origins = (beliefs(*pair).argmax(axis=0) for pair in zip(sources, targets, strict=True))
    return [" ".join(f"{i}-{j}" for j, i in enumerate(row)) for row in origins], table


def train(folder: Path, sides: Sequence[Sequence[str]], shape: Shape, updates: int) -> None:
    """Leaves model.npz, source.spm, target.spm and lexicon.npy in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    encoded = []
    for name, lines in zip(("source", "target"), sides, strict=True):
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        text = [*sides[0], *sides[1]] if shape.shared else lines
        vocabulary = train_vocabulary(
            folder / f"{name}.spm", text, shape.vocabulary, normalization_rule_name=shape.rule
        )
        encoded.append(vocabulary.encode(list(lines)))
    links, table = align(*encoded, shape.vocabulary)
    (folder / "links.txt").write_text("\n".join(links) + "\n")
    np.save(folder / "lexicon.npy", table)
    options = f"""
        --model model.npz --train-sets source.txt target.txt --vocabs source.spm target.spm
        --type transformer {shape.options}
        --dim-emb {shape.width} --transformer-dim-ffn {shape.inner_width} --transformer-heads {shape.heads}
        --enc-depth {shape.encoder_layers} --dec-depth {shape.decoder_layers}
        --guided-alignment links.txt --guided-alignment-weight 0.1 --max-length 200
        --cost-type ce-mean-words --learn-rate 0.002 --lr-warmup 300 --lr-decay-inv-sqrt 1000
        --optimizer-params 0.9 0.98 1e-9 --clip-norm 0 --mini-batch 48 --maxi-batch 100 --after {updates}u
        --cpu-threads 1 --workspace 512 --seed 1 --shuffle-in-ram --disp-freq 100 --save-freq 500 --overwrite
    """
    # In a process of its own, as Marian can be set up only once in each.
    program = "import sys, pymarian; pymarian.Trainer(sys.argv[1]).train()"
    subprocess.run([sys.executable, "-c", program, " ".join(options.split())], cwd=folder, check=True)
