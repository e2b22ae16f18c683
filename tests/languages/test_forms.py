import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.languages import language_of
from termweave.languages.inflecting import MAX_FORMS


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
    assert language_of(language).forms(term) == (term, *expected)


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
    assert set(language_of("de").forms(term)) & {*present, *absent} == set(present)


def test_words_and_lemmas():
    words = ("Öffnen", "Äffnen", "Quantenlagerhäuser", "Öberweisungsliste")
    assert [language_of("de").is_word(word) for word in words] == [True, False, True, False]
    assert [language_of("de").lemma(word) for word in ("Lagerhäusern", "Äffnen")] == ["Lagerhaus", "Äffnen"]
    assert language_of("en").lemma("Batteries") == "battery"
    assert (language_of("xx").is_word("word"), language_of("xx").lemma("words")) == (False, "words")


@given(st.text(max_size=30) | st.text("aenßİ -'Ä", max_size=12), st.sampled_from(["de", "en", "fr"]))
def test_any_term_comes_first_among_its_forms(term, language):
    found = language_of(language).forms(term)
    assert found[0] == term
    assert len(set(found)) == len(found) <= MAX_FORMS


def test_processes_share_one_table_and_mend_a_damaged_one(tmp_path):
    script = "from termweave.languages import language_of; print(language_of('ms').lemma('rumahnya'))"
    environment = os.environ | {"TERMWEAVE_CACHE": str(tmp_path)}

    def start():
        return subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE, text=True)

    assert [process.communicate()[0] for process in [start(), start()]] == ["rumah\n"] * 2
    [table] = (tmp_path / "forms").iterdir()
    table.write_bytes(table.read_bytes()[:5000])
    assert start().communicate()[0] == "rumah\n"
