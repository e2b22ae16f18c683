"""Vocabularies learned from the training text."""

import io
import json
import random
from collections import Counter
from collections.abc import Sequence

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from termweave.checkpoints.checkpoint import Frame
from termweave.errors import InputError
from termweave.text.subwords import SubwordVocabulary, Vocabulary
from termweave.text.words import WordVocabulary, split_words
from termweave.training.data.corpus import Corpus, Encoder
from termweave.training.workspace import Workspace

MARKS = ("<pad>", "<unk>", "<s>", "</s>")
PAD, UNKNOWN, START, END = range(len(MARKS))
FRAME = Frame(source_prefix=(), source_suffix=(END,), start=(START,), end=END, banned=(PAD, START))
SOURCE, TARGET, BOTH = (0,), (1,), (0, 1)  # which sides of the pairs a vocabulary is for
_MOST_SENTENCES = 1_000_000  # that subwords are learned from


def subwords(workspace: Workspace, sides: Sequence[int], size: int) -> SubwordVocabulary:
    """Byte-pair subwords: at most `size`, and fewer if the text is too small for that many."""

    def learn() -> bytes:
        share = _MOST_SENTENCES / sum(1 for _ in workspace.texts(sides))
        rng = random.Random(0)
        model = io.BytesIO()
        try:
            SentencePieceTrainer.train(
                sentence_iterator=(text for text in workspace.texts(sides) if rng.random() < share),
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                character_coverage=1.0,
                max_sentence_length=1 << 16,
                pad_id=PAD,
                unk_id=UNKNOWN,
                bos_id=START,
                eos_id=END,
                minloglevel=2,
            )
        except RuntimeError as error:
            if "smaller than required_chars" in str(error):
                raise InputError(f"vocabulary.size = {size} is too few for the characters of the text") from error
            raise InputError(f"no subwords can be learned from the text: {error}", workspace.job.train[0]) from error
        return model.getvalue()

    segmenter = workspace.cached(f"subwords-{_name(sides)}.model", learn)
    processor = SentencePieceProcessor(model_proto=segmenter)
    return SubwordVocabulary(segmenter, processor.id_to_piece(list(range(len(processor)))), UNKNOWN)


def words(workspace: Workspace, sides: Sequence[int], size: int | None, least_count: int) -> WordVocabulary:
    """At most `size` of the commonest words, each seen at least `least_count` times."""

    def count() -> bytes:
        counts = Counter(word for text in workspace.texts(sides) for word in split_words(text))
        return json.dumps(counts.most_common()).encode()

    ranked = json.loads(workspace.cached(f"words-{_name(sides)}.json", count))
    return WordVocabulary([*MARKS, *(word for word, count in ranked if count >= least_count)][:size], UNKNOWN)


def encoded_corpus(workspace: Workspace, name: str, source: Vocabulary, target: Vocabulary) -> Corpus:
    def encoder(vocabulary: Vocabulary) -> Encoder:
        if isinstance(vocabulary, WordVocabulary):
            return vocabulary.tokens
        return lambda text: vocabulary.encode(text).tokens

    longest = workspace.job.recipe.cleaning.max_length
    return Corpus.cached(workspace.folder / name, workspace.pairs("train"), encoder(source), encoder(target), longest)


def _name(sides: Sequence[int]) -> str:
    return "-".join(("source", "target")[side] for side in sides)
