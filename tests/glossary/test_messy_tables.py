"""Tables as exports and people write them: many languages in the rows, remarks in the terms, fillers."""

import pytest

from termweave import Glossary
from termweave.corpora.pairs import read_pairs
from termweave.errors import InputError
from termweave.glossary.entries import Entry

FOLDER = Entry("folder", ("Mappe",))


@pytest.fixture
def load(tmp_path):
    def load(text, name="terms.csv", target="de"):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        return list(Glossary.load(path, source="en", target=target))

    return load


@pytest.mark.parametrize(
    "text",
    [
        "source,target,tgt_lng\nfolder,Mappe,de\nbill,facture,fr",
        "Source lang;Target language;Term;Translation\nen;French;bill;note\nEN;German;folder;Mappe\nfr;de;note;Note",
        "Terms of March\n\nlocale,term,translation\nde_DE,folder,Mappe\nes,bill,cuenta",
        "en,de,language\nfolder,Mappe,en",
        "Source language,Target language\nfolder,Mappe",
        "E_ID|L_CODE|T_TERM\n1|de|Mappe\n2|en|bill\n1|en|folder\n2|fr|note",
        "language,term\nen,bill\nfr,note\nen,folder\nfr,dossier\nde,Mappe",
        "En Gb,De De\nfolder,Mappe",
        "```csv\nen,de\nfolder,Mappe\n```",
        "```\nforbidden,en,de\n,folder,Mappe\n```",
        "en,de\nfolder,Mappe\na,n/a\nb,TBD\nc,-\nd,???\ne,#N/A\nf,(none)\ng,TODO\nh,none\ni,todo\nj,NA",
        "ID;Lang;Text\n1;EN;folder\n1;DE;Mappe",
        "folder(s),Mappe(n)",
        "source,target,Target Lang.\nfolder,Mappe,DE\nbill,facture,FR",
        "source,target,tl\nfolder,Mappe,de\nbill,facture,fr",
        "source,target,language pair\nfolder,Mappe,en-de\nbill,facture,en-fr\nnote,Note,fr>de",
        "folder,Mappe,de\nbill,facture,fr",
        "1,en,folder\n1,de,Mappe\n2,en,bill\n2,fr,note",
        "cid;language_code;term_text\n1;EN;folder\n2;EN;bill\n1;DE;Mappe\n2;FR;note",
        "group,locale,word\na,en,folder\nb,en,bill\na,de,Mappe\nb,fr,note",
        "en,de\nfolder,Mappe\na,N / A\nb,TBD?\nc,untranslated\nd,(blank)\ne,not applicable\nf,needs translation",
    ],
)
def test_only_the_pairs_terms_are_read(load, text):
    assert load(text) == [FOLDER]


def test_a_row_without_a_language_serves_all(load):
    assert len(load("source,target,tgt_lng\nfolder,Mappe,de\nAcme,Acme,")) == 2


def test_a_status_in_a_long_table_is_its_own_terms(load):
    text = "id,lang,term,status\n1,en,folder,deprecated\n1,de,Ordner,deprecated\n1,de,Mappe,preferred"
    assert load(text) == [Entry("folder", ("Mappe",), ("Ordner",))]


def test_a_table_without_the_language_is_refused(load):
    with pytest.raises(InputError, match="has no rows for de; its languages are es, fr"):
        load("source,target,lang\nbill,note,fr\nbill,cuenta,es")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("book (v.),buchen", Entry("book", ("buchen",), part_of_speech="verb")),
        ("tray (n),Fach (n)", Entry("tray", ("Fach",), part_of_speech="noun", gender="neuter")),
        ('tray [UI],"Ablage, die"', Entry("tray", ("Ablage",), note="UI", gender="feminine")),
        ("(to) save,sichern (eine Datei)", Entry("save", ("sichern",), note="eine Datei")),
        ("Plain Text (TXT),Reintext (TXT)", Entry("Plain Text (TXT)", ("Reintext (TXT)",))),
        ("open(),open()", Entry("open()", ("open()",))),
        ("not applicable,n/a", Entry("not applicable", ("n/a",))),
        ("zero,null", Entry("zero", ("null",))),
        ("Acme,do not translate", Entry("Acme", ("Acme",))),
    ],
)
def test_remarks_are_no_part_of_a_term(load, row, expected):
    assert load(f"en,de\n{row}") == [expected]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("m", "masculine"), ("Fem.", "feminine"), ("das", "neuter"), ("la", "feminine"), ("m/f", None), ("", None)],
)
def test_a_column_of_genders(load, label, expected):
    assert load(f"en,en gender,de,de gender\nfolder,n,Mappe,{label}")[0].gender == expected


def test_tbx_gives_the_preferred_targets_gender(load):
    term = '<tig><term>{}</term><termNote type="grammaticalGender">{}</termNote>{}</tig>'
    preferred = '<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>'
    targets = term.format("Ordner", "masculine", "") + term.format("Mappe", "feminine", preferred)
    sections = (
        f'<langSet xml:lang="en"><tig><term>folder</term></tig></langSet><langSet xml:lang="de">{targets}</langSet>'
    )
    assert load(f"<martif><termEntry>{sections}</termEntry></martif>", "a.tbx")[0].gender == "feminine"


@pytest.mark.parametrize(
    "text",
    [
        "When it rains, we stay at home.\nIf not, we go out.\n",
        "The tray is empty.\nFill it, close it and wait for a while.\n",
        "1\n00:00:01,000 --> 00:00:02,000\nHello, you\n",
    ],
)
def test_other_text_is_no_glossary(load, text):
    with pytest.raises(InputError, match=r"running text|not in a glossary format"):
        load(text, "a.txt")


def test_a_space_after_a_comma_makes_no_prose(load):
    assert len(load("folder, Mappe, It holds the files.\nThank you., Vielen Dank.\nsign in, sich anmelden")) == 3


def test_a_fence_is_no_pair_of_a_corpus(tmp_path):
    (path := tmp_path / "a.tsv").write_text("```tsv\nGood day\tGuten Tag\n```\n")
    assert list(read_pairs([path], "en", "de")) == [("Good day", "Guten Tag")]


@pytest.mark.parametrize(
    "row",
    [
        "seat (furniture),Sitz (Möbel)",
        "seat (Furniture),Sitz (Möbel)",
        "seat(noun),(der) Sitz",
        "[UI] seat,Sitz",
        "seat,Sitz [IT]",
        "seat <noun>,Sitz",
    ],
)
def test_a_remark_of_any_shape_is_no_part_of_the_term(load, row):
    assert [(entry.source, entry.targets) for entry in load(f"en,de\n{row}")] == [("seat", ("Sitz",))]


@pytest.mark.parametrize("term", ["Acme Office (Beta)", "[OK] key", "element <b>"])
def test_brackets_that_both_sides_name_stay(load, term):
    assert load(f"en,de\n{term},{term}") == [Entry(term, (term,))]
