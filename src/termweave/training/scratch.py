"""A new model, with vocabularies learned from the corpus."""

from collections.abc import Sequence
from functools import partial

from torch import nn

from termweave.checkpoints.checkpoint import Checkpoint, RecurrentDescription
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.lexicon import Lexicon
from termweave.errors import InputError
from termweave.models.adapter import TorchModel
from termweave.models.recurrent.loading import build_recurrent
from termweave.models.transformer import Transformer
from termweave.text.subwords import WORD_START, Vocabulary
from termweave.training.data.dictionary import likely_translations
from termweave.training.data.vocabularies import BOTH, FRAME, SOURCE, TARGET, encoded_corpus, subwords, words
from termweave.training.learner import Learner
from termweave.training.recipes.recipe import ModelSettings, TransformerSettings
from termweave.training.workspace import Workspace


def from_scratch(workspace: Workspace) -> Learner:
    job = workspace.job
    model, settings = job.recipe.model, job.recipe.vocabulary
    if model is None:
        raise InputError('the recipe has no [model]; give one, or start from a preset with preset = "transformer-tiny"')
    sides = (BOTH, BOTH) if model.tied == "all" else (SOURCE, TARGET)
    vocabularies: list[Vocabulary]
    if settings.kind == "words":
        vocabularies = [words(workspace, side, settings.size, settings.least_count) for side in sides]
    else:
        vocabularies = [subwords(workspace, side, settings.size) for side in sides]
    corpus = encoded_corpus(workspace, "corpus", *vocabularies)
    sizes = [len(vocabulary.pieces) for vocabulary in vocabularies]
    description, network = new_network(model, *sizes)
    pairs = ((job.source, job.target),)
    lexicon = None
    if settings.kind == "words":
        learn = partial(_learn_lexicon, workspace, sides, *sizes)
        lexicon = Lexicon.from_json(workspace.cached("lexicon.json", learn))
    source, target = vocabularies
    checkpoint = Checkpoint(str(job.folder), "", description, source, target, pairs, lambda *_: FRAME, dict, lexicon)
    network.short_list = settings.candidates
    return Learner(checkpoint, network, corpus, job.source, job.target)


def new_network(
    settings: ModelSettings, source_size: int, target_size: int
) -> tuple[TransformerDescription | RecurrentDescription, TorchModel]:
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
            # A small gain on each block's last layer keeps the first steps stable with little warm-up.
            nn.init.xavier_uniform_(module.weight, gain=0.5 if name.endswith((".output", ".outer")) else 1.0)
            nn.init.zeros_(module.bias)
    return layout, network


def _learn_lexicon(workspace: Workspace, sides: Sequence[Sequence[int]], source_size: int, target_size: int) -> bytes:
    """Learned over all words, since the dictionary is used for those outside the vocabulary."""
    settings = workspace.job.recipe.vocabulary
    whole = [words(workspace, side, size=None, least_count=1) for side in sides]
    source_words, target_words = (vocabulary.pieces for vocabulary in whole)
    likely = likely_translations(encoded_corpus(workspace, "all-words", *whole), settings.translations)
    translations = [
        [target for target in likely.get(source, ()) if settings.candidates <= target < target_size]
        for source in range(source_size)
    ]
    dictionary: dict[str, str] = {}
    for source, targets in sorted(likely.items()):  # of a word with and without a space before it, the commoner wins
        word = source_words[source].removeprefix(WORD_START)
        written = (target_words[target].removeprefix(WORD_START) for target in targets)
        if word[0].islower():
            dictionary.setdefault(word, next((text for text in written if text[0].isalnum()), word))
    return Lexicon(settings.candidates, translations, dictionary).to_json()
