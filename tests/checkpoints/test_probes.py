from types import SimpleNamespace

import pytest
from support.checkpoints import ENGLISH, GERMAN, MAJOR_LANGUAGES, pieces_of, segmenter

from termweave.backends.local.preparing import probe_sentences
from termweave.checkpoints.loading import load_checkpoint
from termweave.checkpoints.probes import common_words
from termweave.languages import language_of
from termweave.text.subwords import SubwordVocabulary
from termweave.text.words import WordVocabulary


def words_of(vocabulary, language=None):
    return [vocabulary.pieces[token] for token in common_words(SimpleNamespace(source_vocabulary=vocabulary), language)]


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


def test_a_vocabulary_of_several_languages_gives_the_words_of_one():
    vocabulary = load_checkpoint("google-t5/t5-small").source_vocabulary
    english, german = (set(words_of(vocabulary, language_of(code))[:2000]) for code in ("en", "de"))
    assert ("▁the" in english, "▁nicht" in english, "▁nicht" in german, "▁pentru" in english | german) == (1, 0, 1, 0)


def test_a_language_without_a_dictionary_is_known_by_its_script():
    thai = [first + second for first in "กขคงจฉชซญดตถ" for second in "ทธนบปผฝพฟภ"]
    assert words_of(WordVocabulary(["<unk>", "▁the", "的", *thai], 0), language_of("th")) == thai


@pytest.mark.parametrize("code", sorted(MAJOR_LANGUAGES))
def test_each_major_language_has_real_probes_with_a_marked_noun(code):
    assert sum(len(parts) == 3 for parts in language_of(code).parted_probes()) == 16


def test_probes_without_spaces_are_read_by_a_vocabulary_that_lacks_their_full_stop():
    japanese = language_of("ja")
    model = segmenter("".join(japanese.probes()).replace("。", "."), size=200, character_coverage=1.0)
    checkpoint = SimpleNamespace(source_vocabulary=SubwordVocabulary(model, pieces_of(model), 0))
    assert len(probe_sentences(checkpoint, japanese)) == 16
