import pytest
from support.workbooks import workbook

from termweave.errors import InputError, LimitError
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary

PLAIN = [("folder", ("Mappe",)), ("size", ("Größe",))]


@pytest.fixture
def load(tmp_path):
    def load(content, name="terms.csv", source="en", target="de"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(Glossary.load(tmp_path / name, source=source, target=target))

    return load


def pairs(entries):
    return [(entry.source, entry.targets) for entry in entries]


@pytest.mark.parametrize(
    "content",
    [
        "folder,Mappe\nsize,Größe",
        "folder;Mappe;a, b\r\nsize;Größe;c, d\r\n".encode("cp1252"),
        "folder\tMappe\rsize\tGröße\r".encode("utf-16"),
        '# Glossary, exported\nfolder\tMappe\t"Mappe" is short\nsize\tGröße\n',
        "\ufeffsep=;\nSource term;Target term\nfolder;Mappe\nsize;Größe\n",
        "Our terms,,\nAs of,May,\n,,\nNo.,DE,EN\n1,Mappe,folder\n\n2,Größe,size\n3,,untranslated\n",
        '"English (United States)" , "Deutsch"\n"folder" , "Mappe"\n"size" , "Größe"\n',
        "Term [en],Description [en],Term [fr],Term [de]\nfolder,x,dossier,Mappe\nsize,,taille,Größe\n",
        "term,fr,de_DE,de_AT\nfolder,dossier,Mappe,Ordner\nsize,taille,Größe,\n",
        "1,folder,Mappe\n2,size,Größe\n",
        ",folder,Mappe\n,size,Größe\n",
        "folder,Mappe,en,de\nfolder,dossier,en,fr\nsize,Größe,EN,DE\n",
        workbook([["Owner", "Sales"]], [["German", "English"], ["Mappe", "folder"], ["Größe", "size"]]),
    ],
    ids=lambda content: ascii(content[:30]),
)
def test_as_people_save_it(load, content):
    assert pairs(load(content)) == PLAIN


@pytest.mark.parametrize("row", ["source,Quelle", "English,Englisch", "to,zu", "note,Hinweis", "#tag,#Marke", "IT,IT"])
def test_a_first_entry_is_not_taken_for_a_header(load, row):
    source, target = row.split(",")
    assert pairs(load(f"{row}\nfolder,Mappe\nsize,Größe\n")) == [(source, (target,)), *PLAIN]


def test_every_column(load):
    assert load(
        "en,de,forbidden,exact,POS,status,DNT,comment\n"
        "folder,Mappe | Ablage,Ordner; Verzeichnis,yes,Noun,,,In the tree\n"
        "tenant,Mieter,TRUE,,,,,\n"
        "tenant,Pächter,,,,deprecated,,\n"
        ",Dings,x,,,,,\n"
        "Lumenbox,,,,,,yes,\n"
        "'=sum,'=Summe,no,,,,,\n"
    ) == [
        Entry("folder", ("Mappe", "Ablage"), ("Ordner", "Verzeichnis"), True, "noun", "In the tree"),
        Entry("tenant", (), ("Mieter", "Pächter")),
        Entry("Lumenbox", ("Lumenbox",)),
        Entry("=sum", ("=Summe",)),
        Entry("", (), ("Dings",)),
    ]


def test_a_column_that_each_language_has_belongs_to_its_own(load):
    content = "en,status,fr,status,de,status\nfolder,deprecated,dossier,deprecated,Mappe,preferred\n"
    assert load(content) == [Entry("folder", ("Mappe",))]


def test_regions_and_scripts(load):
    content = "en,de,de-AT,zh-CN,zh-TW\nJanuary,Januar,Jänner,一月,一月\nfile,Datei,,文件,檔案\n"
    assert pairs(load(content, target="de-AT")) == [("January", ("Jänner",)), ("file", ("Datei",))]
    assert [load(content, target=tag)[1].targets for tag in ("zh", "zh-Hant")] == [("文件",), ("檔案",)]


def test_numbers_in_a_workbook(load):
    assert pairs(load(workbook([["en", "de"], [911, 112]]), "terms.xlsx")) == [("911", ("112",))]


TBX_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd"><martif><text><body><termEntry>
<langSet xml:lang="en-US">
<ntig><termGrp><term>folder</term><termNote type="partOfSpeech">noun</termNote></termGrp></ntig>
</langSet><langSet xml:lang="DE"><!-- a comment -->
<tig><term>Ordner</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
<tig><term>Ablage</term></tig><tig><term/></tig>
<tig><term><hi>Map</hi>pe</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
</langSet></termEntry></body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"><text><body><conceptEntry>
<langSec xml:lang="en"><termSec><term>folder</term><min:partOfSpeech>noun</min:partOfSpeech></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Mappe</term></termSec><termSec><term>Ablage</term></termSec>
<termSec><term>Ordner</term><min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec>
</langSec></conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize("content", [TBX_2, TBX_3, TBX_3.encode("utf-16")])
def test_tbx(load, content):
    assert load(content, "terms.xml") == [Entry("folder", ("Mappe", "Ablage"), ("Ordner",), part_of_speech="noun")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no entries"),
        ("folder\nsize\n", "has no entries"),
        ("en,fr\nfolder,dossier\n", "no column for de; its term columns are en, fr"),
        ("Terms,,\nes,fr,it\na,b,c\n", "no column for en"),
        ("en,de-AT,de-CH\na,b,c\n", "de-AT and de-CH, but not de"),
        ('a,b\n"folder,Mappe\nsize,Größe\n', "line 2: has a cell whose quotation marks"),
        ("en,de\nprofit, loss,GuV\n", "line 2: has 3 cells"),
        ("a,b\nc,d\nfolder;Mappe\n", "line 3: has another separator"),
        ("en,de,exact\nfolder,Mappe,maybe\n", "line 2: has 'maybe'"),
        (TBX_2.replace('"DE"', '"fr"'), "no terms in de; its languages are en-US, fr"),
        (TBX_2[:-9], "line 8: is not well-formed"),
        ('<?xml version="1.0"?><tmx/>', "not TBX"),
        (workbook([["a", "b"]])[:-30], "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
    ],
)
def test_bad_files(load, content, message):
    with pytest.raises(InputError, match=f"terms.csv.*{message}"):
        load(content)


@pytest.mark.parametrize(
    "content", [f"{'a' * 1001},b", workbook([["a", "b"]], last_cell="XFD1048576")], ids=["term", "cells"]
)
def test_limits(load, content):
    with pytest.raises(LimitError):
        load(content)
