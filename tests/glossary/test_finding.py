import pytest

from termweave.glossary.entries import Entry
from termweave.glossary.finding import find_forbidden, find_targets


def texts(find, entry, text, language="de"):
    return [text[start:end] for start, end in find(entry, text, language)]


@pytest.mark.parametrize(
    ("target", "text", "expected"),
    [
        ("Lagerhaus", "Das LAGERHAUS und in den Lagerhäusern", ["LAGERHAUS", "Lagerhäusern"]),
        ("digitales Siegel", "Digitalen Siegeln trauen", ["Digitalen Siegeln"]),
        ("Konto", "Kontonummer, Girokonten, Skonto, Kontor", ["Konto", "konten"]),
        ("Rechnung", "Rechnungsnummer, Berechnung, Umrechnungskurs", ["Rechnungs"]),
        ("Rechnung", "Rechnungs- und Lieferdatum", ["Rechnungs"]),
        ("Art", "Zahlungsart, Neustart, Karte, Artikel, Quartal", ["art"]),
        ("Größe", "Die Straßengröße", ["größe"]),
        ("Speicher", "den Speichern, wir speichern", ["Speichern"]),
        ("anlegen", "Legen Sie ein Konto an.", ["Legen Sie ein Konto an"]),
        ("anlegen", "Legen Sie es an die Wand.", []),
        ("anlegen", "Legen Sie es hin. Fangen Sie an.", []),
        ("anlegen", "das angelegte Konto, um es anzulegen", ["angelegte", "anzulegen"]),
        ("Öffnen", "Es wird geöffnet", ["geöffnet"]),
        ("neu laden", "Laden Sie die Seite neu.", ["Laden Sie die Seite neu"]),
        ("Abgeglichen", "die abgeglichenen Posten", ["abgeglichenen"]),
        ("KI-Assistent", "des KI-Assistenten, ki-assistent", ["KI-Assistenten"]),
        ("ID", "IDs, Identität, id", ["IDs"]),
    ],
)
def test_german(target, text, expected):
    assert texts(find_targets, Entry("x", (target,)), text) == expected


def test_other_languages():
    assert texts(find_targets, Entry("x", ("base de données",)), "les bases de données", "fr") == ["bases de données"]
    assert texts(find_targets, Entry("x", ("port",)), "le passeport", "fr") == []
    assert texts(find_targets, Entry("x", ("文件夹",)), "打开文件夹和文件", "zh") == ["文件夹"]


def test_exact_targets_and_names():
    assert texts(find_targets, Entry("x", ("Mandant",), exact=True), "Mandanten, Mandant") == ["Mandant"]
    assert texts(find_targets, Entry("Windows", ("Windows",)), "windows, Windows-Konto") == ["Windows"]


@pytest.mark.parametrize(
    ("target", "banned", "text", "accepted", "forbidden"),
    [
        ("Mappe", "Ordner", "Mappen in Unterordnern", ["Mappen"], ["ordnern"]),
        ("E-Mail", "Mail", "E-Mail oder Mail", ["E-Mail"], ["Mail"]),
        ("Konto", "Benutzerkonto", "Ihr Benutzerkonto", [], ["Benutzerkonto"]),
        ("E-Mail", "e-mail", "E-Mail, e-mail", ["E-Mail"], ["e-mail"]),
    ],
)
def test_forbidden_targets(target, banned, text, accepted, forbidden):
    entry = Entry("x", (target,), (banned,))
    assert (texts(find_targets, entry, text), texts(find_forbidden, entry, text)) == (accepted, forbidden)
