import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from termweave.text.words import WordVocabulary, split_words


def test_punctuation_stands_alone_and_knows_its_spaces():
    assert split_words("L'Europe (3,5 %) a dit : «oui».") == (
        ["▁L", "'", "Europe", "▁(", "3", ",", "5", "▁%", ")", "▁a", "▁dit", "▁:", "▁«", "oui", "»", "."]
    )


def test_scripts_without_spaces_go_by_character_and_marks_stay_with_their_letter():
    assert split_words("打开PDF文件 हिन्दी") == ["▁打", "开", "PDF", "文", "件", "▁हिन्दी"]


def test_unknown_and_decomposed_words_keep_their_spans():
    text = " cafe\u0301  noir!"
    encoded = WordVocabulary(["<unk>", "▁café", "!"], 0).encode(text)
    assert encoded.tokens == (1, 0, 2)
    assert [text[start:end] for start, end in encoded.spans] == ["cafe\u0301", "noir", "!"]


@given(st.text(alphabet="abÉß5 \t\u00a0.,'-<«字😀"))
def test_text_survives_the_round_trip(text):
    vocabulary = WordVocabulary(["<unk>", *set(split_words(text))], 0)
    tokens = vocabulary.encode(text).tokens
    assert list(tokens) == vocabulary.tokens(text)
    written = "".join(vocabulary.pieces[token] for token in tokens).replace("▁", " ").strip()
    assert written == " ".join(unicodedata.normalize("NFC", text).split())
