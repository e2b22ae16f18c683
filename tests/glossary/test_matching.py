from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary


def found(entries, text, language="en"):
    return [text[match.start : match.end] for match in Glossary(entries).match(text, language)]


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("battery", "Batteries, a battery, the BATTERY's lid", ["Batteries", "battery", "BATTERY"]),
        ("cat", "concatenate the category cat_name", []),
        ("Credit Card", "two credit  cards", ["credit  cards"]),
        ("area of responsibility", "areas of responsibility", ["areas of responsibility"]),
        ("top level", "a top-level domain", ["top-level"]),
        ("create", "created, creating, creation", ["created", "creating"]),
        ("leaf", "green leaves", ["leaves"]),
        ("webhook", "Webhooks", ["Webhooks"]),
        ("new", "the news", []),
        ("settings", "set the setting", []),
        ("IT", "IT fixed it", ["IT"]),
        ("iPhone", "iphone iPhone IPHONE", ["iPhone"]),
        ("C++", "C, C++ and C#", ["C++"]),
        ("mail", "e-mail or mail", ["mail"]),
        ("account", "_Account, Acc_ount", ["Account", "Acc_ount"]),
        ("café", "a cafe\u0301", ["cafe\u0301"]),
        ("user's guide", "the user’s guide", ["user’s guide"]),
    ],
)
def test_english(source, text, expected):
    assert found({source: "x"}, text) == expected


@pytest.mark.parametrize(
    ("source", "language", "text", "expected"),
    [
        ("digitales Siegel", "de", "mit digitalen Siegeln", ["digitalen Siegeln"]),
        ("Quantenlagerhaus", "de", "in Quantenlagerhäusern", ["Quantenlagerhäusern"]),
        ("pomme de terre", "fr", "des pommes de terre", ["pommes de terre"]),
        ("ordinateur", "fr", "l'ordinateur", ["ordinateur"]),
        ("文件夹", "zh", "打开文件夹。", ["文件夹"]),
        ("API", "ja", "このAPIを使う", ["API"]),
        ("폴더", "ko", "폴더를 여세요", ["폴더"]),
    ],
)
def test_other_languages(source, language, text, expected):
    assert found({source: "x"}, text, language) == expected


def test_a_name_matches_only_as_written():
    assert found({"Windows": "Windows"}, "Windows has windows") == ["Windows"]
    assert found({"cloud": "cloud"}, "Clouds") == ["Clouds"]


def test_a_word_of_its_own_is_no_form_of_a_noun():
    assert found({"account": "Konto"}, "accounting for accounts") == ["accounts"]
    assert found({"account name": "Kontoname"}, "the account named so, account names") == ["account names"]
    assert found({"build": "erstellen"}, "building it") == ["building"]


def test_a_german_noun_is_not_the_adjective_or_adverb_of_its_spelling():
    text = "Der junge Mann und der Junge sind weg, und der ordner ist aktiv."
    entries = {"Junge": "boy", "Weg": "path", "Ordner": "folder", "Aktiv": "Active"}
    assert found(entries, text, "de") == ["Junge", "ordner", "aktiv"]


def test_the_longest_entry_wins_wherever_it_starts():
    entries = {"open file": "a", "file type list": "b", "open": "c", "list": "d"}
    assert found(entries, "open file type list") == ["open", "file type list"]


def test_the_form_as_listed_wins():
    matches = Glossary({"match": "Treffer", "matches": "Streichhölzer"}).match("Matches matched", "en")
    assert [(match.entry.source, match.inflected) for match in matches] == [("matches", False), ("match", True)]


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        ("Read a book.", [False]),
        ("The old book is here.", [False]),
        ("I want to book a room.", []),
        ("Book the flight.", []),
        ("You can book online.", []),
        ("She booked it.", []),
        ("Open book", [False]),
        ("Books help.", [False]),
        ("The user books flights.", [True]),
        ("Add to book", [True]),
        ("Book", [True]),
    ],
)
def test_a_noun_is_not_matched_as_a_verb(text, doubts):
    glossary = Glossary([Entry("book", ("Buch",), part_of_speech="noun")])
    assert [match.doubtful for match in glossary.match(text, "en")] == doubts
    assert len(Glossary({"book": "Buch"}).match(text, "en")) == 1


def test_each_part_of_speech_gets_its_own_entry():
    glossary = Glossary(
        [Entry("book", ("Buch",), part_of_speech="noun"), Entry("book", ("buchen",), part_of_speech="verb")]
    )
    assert [match.entry.targets for match in glossary.match("Please book a book.", "en")] == [("buchen",), ("Buch",)]


def test_a_repeated_source_gains_targets():
    assert list(Glossary([("folder", "Mappe"), ["folder", ["Ordner", "Mappe"]]])) == [
        Entry("folder", ("Mappe", "Ordner"))
    ]


def test_the_later_layer_wins():
    both = Glossary.layered(Glossary({"Folder": "Ordner", "file": "Datei"}), None, Glossary({"folder": "Mappe"}))
    assert [match.entry.targets for match in both.match("Folder, file", "en")] == [("Mappe",), ("Datei",)]
    assert len(Glossary.layered(Glossary({"a": "b"}), Glossary({"a": "c", "d": "e"}))) == 2


def test_a_layer_that_only_forbids_keeps_the_other_targets():
    both = Glossary.layered(Glossary({"folder": ["Ordner", "Mappe"]}), Glossary([Entry("folder", (), ("Ordner",))]))
    assert both.match("folder", "en")[0].entry == Entry("folder", ("Mappe",), ("Ordner",))


@pytest.mark.parametrize("entry", ["ab", ("a",), ("a", ""), ("", "b"), ("a", 1), ("a", "b", "c"), ("a" * 1001, "b")])
def test_bad_entries(entry):
    with pytest.raises(InputError):
        Glossary([entry])


@given(st.lists(st.text("ab -.文É_", min_size=1, max_size=5).filter(str.strip), max_size=6), st.text("ab -.文É_"))
def test_matches_are_ordered_and_apart(sources, text):
    matches = Glossary((source, "x") for source in sources).match(text, "en")
    assert all(0 <= match.start < match.end <= len(text) for match in matches)
    assert all(left.end <= right.start for left, right in pairwise(matches))
