import json

import numpy as np
import pytest
from lxml import etree, html

from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary
from termweave.reports.heat_map import heat_map
from termweave.reports.writer import open_report
from termweave.translation.checking import check
from termweave.translation.results import Alignment, Notice, Term, TermStatus, Translation

CLEAN = Translation(
    "the account number", "die Kontonummer", (Term("account", "Konto", TermStatus.PLACED, (4, 11), (4, 9)),), ((1, 1),)
)
MARKUP = '<script>"&'
WARNED = Translation(
    MARKUP, MARKUP, (Term(MARKUP, MARKUP, TermStatus.MISSING, (0, 4), None),), warnings=(Notice("copy", "<b>Copied"),)
)


def write(path):
    with open_report(path, "en", "de") as report:
        report.add(CLEAN, "line 1")
        report.add(WARNED, "<i>")
    return path.read_text("utf-8")


def test_json_lines(tmp_path):
    clean, warned = map(json.loads, write(tmp_path / "report.jsonl").splitlines())
    assert clean["terms"] == [
        {"source": "account", "target": "Konto", "status": "placed", "source_span": [4, 11], "target_span": [4, 9]}
    ]
    assert (warned["place"], warned["warnings"]) == ("<i>", [{"kind": "copy", "message": "<b>Copied"}])


def test_the_page_has_warnings_first_and_keeps_text_as_text(tmp_path):
    page = html.fromstring(write(tmp_path / "report.HTML"))
    warned, clean = page.iter("article")
    assert [element.text_content() for element in warned.iter("h3", "p")] == ["<i>", MARKUP, MARKUP]
    assert warned.findtext("ul/li") == "<b>Copied"
    assert [mark.text_content() for mark in clean.find_class("placed")] == ["account", "Konto"]
    assert clean.xpath('p[2]//*[@data-word="1"]/text()') == ["Konto", "nummer"]
    assert (len(page.xpath("//script")), page.xpath("//@src | //@href")) == (1, [])


def test_a_failure_leaves_the_old_report(tmp_path):
    before = write(path := tmp_path / "report.html")
    with pytest.raises(KeyboardInterrupt), open_report(path, "en", "de"):
        raise KeyboardInterrupt
    assert (path.read_text("utf-8"), list(tmp_path.iterdir())) == (before, [path])


def test_an_unknown_suffix(tmp_path):
    with pytest.raises(InputError, match=r"\.jsonl or \.html"):
        write(tmp_path / "report.pdf")


def test_heat_map():
    alignment = Alignment(("<a>", "b\x01"), ("c",), ((1, 0),), np.array([[0.25, 0.75]], dtype=np.float32))
    picture = etree.fromstring(heat_map([alignment, Alignment((), (), (), np.zeros((0, 0)))]))
    assert [text.text for text in picture.iter("{*}text")] == ["Pair 1", "<a>", "b", "c"]
    assert picture.xpath("//@opacity") == ["0.25", "0.75"]
    assert len(picture.xpath("//*[@class='link']")) == 1


@pytest.mark.parametrize(
    ("source", "translation", "statuses"),
    [
        ("Book", "Reservieren", ["doubtful"]),
        ("Hello", "Hallo Dings", ["forbidden"]),
        ("a folder and a binder", "eine Mappe und ein Ordner", ["placed", "placed"]),
        ("Open {folder} at https://example.com/folder", "Öffne {folder} auf https://example.com/folder", []),
    ],
)
def test_check(source, translation, statuses):
    glossary = Glossary(
        [
            Entry("book", ("Buch",), part_of_speech="noun"),
            Entry("", (), ("Dings",)),
            Entry("folder", ("Mappe",), ("Ordner",)),
            Entry("binder", ("Ordner",)),
        ]
    )
    assert [term.status for term in check(source, translation, glossary, ("en", "de")).terms] == statuses
