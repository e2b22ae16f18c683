"""A new model, with vocabularies learned from the corpus."""

from dataclasses import replace
from functools import partial

from torch import nn

from termweave.checkpoints.checkpoint import Checkpoint, Frame, RecurrentDescription
from termweave.checkpoints.coverage import covering_pair
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.lexicon import Lexicon
from termweave.errors import InputError
from termweave.models.recurrent import RecurrentModel
from termweave.models.recurrent_loading import build_recurrent
from termweave.models.transformer import Transformer
from termweave.text.subwords import WORD_START, Vocabulary
from termweave.text.words import WordVocabulary
from termweave.training.corpus import Corpus, Encoder
from termweave.training.dictionary import likely_translations
from termweave.training.learner import Learner, Network
from termweave.training.recipe import ModelSettings, TransformerSettings
from termweave.training.vocabularies import (
    BOTH,
    END,
    PAD,
    SOURCE,
    START,
    TARGET,
    UNKNOWN,
    cached,
    ranked_words,
    subwords,
)
from termweave.training.workspace import Workspace

FRAME = Frame(source_prefix=(), source_suffix=(END,), start=(START,), end=END, banned=(PAD, START))


def from_scratch(workspace: Workspace) -> Learner:
    job = workspace.job
    model, settings = job.recipe.model, job.recipe.vocabulary
    if model is None:
        raise InputError('the recipe has no [model]; give one, or start from a preset with preset = "transformer-tiny"')
    sides = (BOTH, BOTH) if model.tied == "all" else (SOURCE, TARGET)
    vocabularies: list[Vocabulary]
    if settings.kind == "words":
        words = [ranked_words(workspace, side) for side in sides]
        vocabularies = [WordVocabulary(ranked[: settings.size], UNKNOWN) for ranked in words]
    else:
        vocabularies = [subwords(workspace, side, settings.size) for side in sides]
    corpus = _corpus(workspace, "corpus", *vocabularies)
    description, network = new_network(model, *(len(vocabulary.pieces) for vocabulary in vocabularies))
    pairs = ((job.source, job.target),)
    frame = partial(_frame, str(job.folder), pairs)
    checkpoint = Checkpoint(str(job.folder), "", description, *vocabularies, pairs, frame, weights=dict)
    if settings.kind == "words":
        learn = partial(_learn_lexicon, workspace, corpus, *words)
        checkpoint = replace(checkpoint, lexicon=Lexicon.from_json(cached(workspace.folder / "lexicon.json", learn)))
    if isinstance(network, RecurrentModel):
        network.short_list = settings.candidates
    return Learner(checkpoint, network, corpus, job.source, job.target)


def new_network(
    settings: ModelSettings, source_size: int, target_size: int
) -> tuple[TransformerDescription | RecurrentDescription, Network]:
    if not isinstance(settings, TransformerSettings):
        description = RecurrentDescription(settings.architecture, settings.model_dump(exclude={"architecture"}))
        return description, build_recurrent(settings, source_size, target_size)
    head_width = settings.width // settings.heads
    layout = TransformerDescription(
        source_size,
        target_size,
        head_width=head_width,
        embedding_scale=settings.width**0.5,
        attention_scale=head_width**-0.5,
        **settings.model_dump(exclude={"architecture", "dropout"}),
    )
    network = Transformer(layout, settings.dropout)
    for name, module in network.named_modules():
        if isinstance(module, nn.Embedding) or name == "output":
            nn.init.normal_(module.weight, std=settings.width**-0.5)
        elif isinstance(module, nn.Linear):
            # Each block starts by adding little, so that the first steps need hardly any warm-up.
            nn.init.xavier_uniform_(module.weight, gain=0.5 if name.endswith((".output", ".outer")) else 1.0)
            nn.init.zeros_(module.bias)
    return layout, network


def _frame(name: str, pairs: tuple[tuple[str, str], ...], source: str, target: str) -> Frame:
    covering_pair(name, pairs, source, target)
    return FRAME


def _corpus(workspace: Workspace, name: str, source: Vocabulary, target: Vocabulary) -> Corpus:
    def encoder(vocabulary: Vocabulary) -> Encoder:
        if isinstance(vocabulary, WordVocabulary):
            return vocabulary.tokens
        return lambda text: vocabulary.encode(text).tokens

    longest = workspace.job.recipe.cleaning.max_length
    return Corpus.cached(workspace.folder / name, workspace.pairs("train"), encoder(source), encoder(target), longest)


def _learn_lexicon(workspace: Workspace, corpus: Corpus, source_words: list[str], target_words: list[str]) -> bytes:
    """Learned over all words, for it is those outside the vocabulary that need a dictionary."""
    settings = workspace.job.recipe.vocabulary
    if max(len(source_words), len(target_words)) > settings.size:
        whole = (WordVocabulary(words, UNKNOWN) for words in (source_words, target_words))
        corpus = _corpus(workspace, "all-words", *whole)
    likely = likely_translations(corpus, settings.translations)
    translations = [
        [target for target in likely.get(source, ()) if settings.candidates <= target < settings.size]
        for source in range(min(settings.size, len(source_words)))
    ]
    dictionary: dict[str, str] = {}
    for source, targets in sorted(likely.items()):  # of a word with and without a space before it, the commoner wins
        word = source_words[source].removeprefix(WORD_START)
        written = (target_words[target].removeprefix(WORD_START) for target in targets)
        if word[0].islower():
            dictionary.setdefault(word, next((text for text in written if text[0].isalnum()), word))
    return Lexicon(settings.candidates, translations, dictionary).to_json()
