from types import SimpleNamespace

from support.checkpoints import ENGLISH, GERMAN, pieces_of, segmenter

from termweave.checkpoints.probes import common_words
from termweave.text.subwords import SubwordVocabulary
from termweave.text.words import WordVocabulary


def words_of(vocabulary):
    return [vocabulary.pieces[token] for token in common_words(SimpleNamespace(source_vocabulary=vocabulary))]


def test_a_shared_alphabetical_vocabulary_gives_the_source_segmenters_words_in_its_order():
    source, target = segmenter(*ENGLISH), segmenter(*GERMAN)
    pieces = sorted({*pieces_of(source), *pieces_of(target), "▁1914"})
    words = words_of(SubwordVocabulary(source, pieces, pieces.index("<unk>")))
    assert len(words) > 3
    assert words == [piece for piece in pieces_of(source) if piece in words] != sorted(words)


def test_words_keep_their_marks_and_numbers_are_left_out():
    pieces = ["<unk>", "▁के", "▁2020", "▁में", "▁a4", "ों", "▁३५०", "▁.", "▁और"]
    assert words_of(WordVocabulary(pieces, 0)) == ["▁के", "▁में", "▁और"]


def test_a_script_without_spaces_gives_tokens_from_inside_words():
    assert words_of(WordVocabulary(["<unk>", "的", "。", "12", "是"], 0)) == ["的", "是"]
