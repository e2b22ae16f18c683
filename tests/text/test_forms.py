import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.languages.forms import MAX_FORMS, forms, is_word, lemma


@pytest.mark.parametrize(
    ("term", "language", "expected"),
    [
        ("Mandant", "de", ["Mandanten"]),
        ("Lagerhaus", "de-AT", ["Lagerhauses", "Lagerhäuser", "Lagerhäusern"]),
        ("Quantenlagerhaus", "de", ["Quantenlagerhauses", "Quantenlagerhäuser", "Quantenlagerhäusern"]),
        ("digital", "de", ["digitale", "digitalem", "digitalen", "digitaler", "digitales"]),
        ("Einstellungen", "de", []),
        ("Gleitsichtglas", "de", ["Gleitsichtglases", "Gleitsichtgläser", "Gleitsichtgläsern"]),
        ("iPhone", "de", []),
        ("pomme de terre", "fr", ["pommes de terre"]),
        ("compte principal", "fr", ["comptes principaux"]),
        ("courriel", "fr", ["courriels"]),
        ("Battery", "en", ["Batteries"]),
        ("文件夹", "zh", []),
        ("some term", "xx", []),
    ],
)
def test_all_forms(term, language, expected):
    assert forms(term, language) == (term, *expected)


@pytest.mark.parametrize(
    ("term", "present", "absent"),
    [
        ("digitales Siegel", ["digitalen Siegel", "digitalen Siegeln"], ["digitales Siegeln", "digitale Siegels"]),
        ("Doppelte Buchführung", ["Doppelten Buchführung", "Doppelte Buchführungen"], ["Doppeltes Buchführung"]),
        ("Konto der obersten Ebene", ["Konten der obersten Ebene"], ["Konto der obersten Ebenen"]),
        ("anlegen", ["anlegt", "angelegt", "anzulegen"], ["Anlage", "Anleger"]),
        ("neu laden", ["neu geladen"], ["neue laden"]),
        ("KI-Assistent", ["KI-Assistenten"], ["Ki-assistenten"]),
        ("Zielland", ["Zielländer"], ["Ziellande"]),
        ("Typ", ["Typen"], []),
    ],
)
def test_german_forms(term, present, absent):
    assert set(forms(term, "de")) & {*present, *absent} == set(present)


def test_words_and_lemmas():
    words = ("Öffnen", "Äffnen", "Quantenlagerhäuser", "Öberweisungsliste")
    assert [is_word(word, "de") for word in words] == [True, False, True, False]
    assert [lemma(word, "de") for word in ("Lagerhäusern", "Äffnen")] == ["Lagerhaus", "Äffnen"]
    assert lemma("Batteries", "en") == "battery"
    assert (is_word("word", "xx"), lemma("words", "xx")) == (False, "words")


@given(st.text(max_size=30) | st.text("aenßİ -'Ä", max_size=12), st.sampled_from(["de", "en", "fr"]))
def test_any_term_comes_first_among_its_forms(term, language):
    found = forms(term, language)
    assert found[0] == term
    assert len(set(found)) == len(found) <= MAX_FORMS


def test_processes_share_one_table_and_mend_a_damaged_one(tmp_path):
    script = "from termweave.languages.forms import lemma; print(lemma('rumahnya', 'ms'))"
    environment = os.environ | {"TERMWEAVE_CACHE": str(tmp_path)}

    def start():
        return subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE, text=True)

    assert [process.communicate()[0] for process in [start(), start()]] == ["rumah\n"] * 2
    [table] = (tmp_path / "forms").iterdir()
    table.write_bytes(table.read_bytes()[:5000])
    assert start().communicate()[0] == "rumah\n"
