"""A toy language pair: English number words become German ones, in the same order."""

import random

from termweave.checkpoints.loading import load_checkpoint
from termweave.training.data.corpus import Corpus
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.recipe import Recipe
from termweave.training.workspace import TrainingJob

ENGLISH = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
GERMAN = ["eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht"]

_RECURRENT = ["model.embedding=32", "model.hidden=48"]
_GATED = [*_RECURRENT, "model.attention=32", "model.maxout=32"]
SMALL = {
    "transformer-tiny": ["model.width=32", "model.inner_width=64", "model.encoder_layers=1", "model.decoder_layers=1"],
    "bahdanau": _GATED,
    "rnnencdec": _GATED,
    "luong": [*_RECURRENT, "model.layers=1"],
}
QUICK = ["batch.tokens=200", "validation.times=1", "validation.sentences=20", "cleaning.max_length=16"]


def toy_pairs(count, seed=0):
    chance = random.Random(seed)
    sentences = [chance.sample(range(8), chance.randint(4, 5)) for _ in range(count)]
    return [tuple(" ".join(words[n] for n in numbers) for words in (ENGLISH, GERMAN)) for numbers in sentences]


def write_pairs(folder, pairs, name="train"):
    """Two line-parallel files."""
    paths = [folder / f"{name}.en", folder / f"{name}.de"]
    for side, path in enumerate(paths):
        path.write_text("".join(pair[side] + "\n" for pair in pairs), encoding="utf-8")
    return paths


def toy_job(folder, preset, *settings, name="model", pairs=None):
    recipe = read_recipe(preset, [*SMALL[preset], *QUICK, *settings], Recipe)
    return TrainingJob(recipe, "en", "de", write_pairs(folder, pairs or toy_pairs(600)), (), folder / name)


def toy_arguments(folder, preset, *settings, name="model"):
    """The command line of the same job."""
    english, german = write_pairs(folder, toy_pairs(600))
    options = [part for setting in (*SMALL[preset], *QUICK, *settings) for part in ("--set", setting)]
    files = ["--train", str(english), "--train", str(german), "-o", str(folder / name)]
    return ["train", preset, "--from", "en", "--to", "de", *files, *options]


def corpus_of(folder, sentences):
    """A corpus from pairs of token lists."""
    return Corpus.cached(folder / "corpus", sentences, list, list, 1000)


def stored_weights(folder):
    return dict(load_checkpoint(str(folder)).weights())
