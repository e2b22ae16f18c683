"""German terms in drafts written by hand. Brackets mark the model's own words, and braces a pronoun for "it"."""

import re

import pytest

from termweave.languages import language_of
from termweave.languages.german.conjugation import Form
from termweave.languages.grammar import Formality, Gender, Slot, Use
from termweave.text.edits import Edited

GERMAN = language_of("de")
M, F, N = Gender


def fittings(draft, term, **facts):
    plain = re.sub(r"[\[\]{}]", "", draft)
    span = draft.index("["), draft.index("]") - 1
    pronouns = tuple((found.start() - 2, found.end() - 4) for found in re.finditer(r"\{\w+\}", draft))
    facts.setdefault("inflected", facts.get("plural", False) or facts.get("past", False))
    found = sorted(GERMAN.fit(Slot(plain, span, term, pronouns=pronouns, **facts)), key=lambda one: one.penalty)
    return {Edited(plain, [one.term, *one.others]).text: one for one in found[::-1] if one.penalty == found[0].penalty}


@pytest.mark.parametrize(
    ("draft", "term", "gender", "expected"),
    [
        ("Der [Vertrag] wurde gekündigt.", "Abmachung", F, "Die Abmachung wurde gekündigt."),
        ("Drucken Sie die [Liste].", "Katalog", M, "Drucken Sie den Katalog."),
        ("Die Farbe der [Tür] ist grün.", "Tor", N, "Die Farbe des Tores ist grün."),
        ("Gehen Sie zum [Bahnhof].", "Haltestelle", F, "Gehen Sie zur Haltestelle."),
        ("Es liegt in der [Schublade].", "Fach", N, "Es liegt im Fach."),
        ("Er kam vom [Amt].", "Behörde", F, "Er kam von der Behörde."),
        ("Wir kaufen ein sehr teures [Auto].", "Wagen", M, "Wir kaufen einen sehr teuren Wagen."),
        ("Ihr aktuelles [Passwort] ist kurz.", "Schlüssel", M, "Ihr aktueller Schlüssel ist kurz."),
        ("Die [Patrone] ist leer.", "Tank", M, "Der Tank ist leer."),
        ("Jedes Team hat sein eigenes [Büro].", "Raum", M, "Jedes Team hat seinen eigenen Raum."),
        ("Zeigt das [Büro] an.", "Raum", M, "Zeigt den Raum an."),
        ("Rufen Sie den [Arzt].", "Experte", M, "Rufen Sie den Experten."),
        ("Rufen Sie den [Chef].", "Angestellter", M, "Rufen Sie den Angestellten."),
        ("Lesen Sie die [Mail], die Sie haben.", "Brief", M, "Lesen Sie den Brief, den Sie haben."),
        ("Das ist der [Raum], in dem wir sind.", "Halle", F, "Das ist die Halle, in der wir sind."),
        ("Ist die [Lampe] alt, tauschen Sie {sie}.", "Strahler", M, "Ist der Strahler alt, tauschen Sie ihn."),
        ("Es liegt auf einem [Konto].", "offene Rechnung", F, "Es liegt auf einer offenen Rechnung."),
        ("Mit einer Kopie oder [Version].", "Neue Fassung", F, "Mit einer Kopie oder neuer Fassung."),
    ],
)
def test_a_noun_brings_its_phrase_into_agreement(draft, term, gender, expected):
    found = fittings(draft, term, gender=gender)
    assert (list(found), found[expected].sure) == ([expected], True)


@pytest.mark.parametrize(
    ("draft", "term", "expected"),
    [
        ("Das Haus hat drei [Zimmer].", "Raum", "Das Haus hat drei Räume."),
        ("Es steht in beiden [Tabellen].", "Blatt", "Es steht in beiden Blättern."),
        ("Schließen Sie die [Fenster].", "Spalte", "Schließen Sie die Spalten."),
        ("Wir zählen die [Werte].", "Visa", "Wir zählen die Visa."),
        ("Wir zählen die [Werte].", "Faktor", "Wir zählen die Faktoren."),
        ("Wir brauchen zwei [Zeichen].", "digitales Siegel", "Wir brauchen zwei digitale Siegel."),
    ],
)
def test_a_plural_stays_a_plural(draft, term, expected):
    assert list(fittings(draft, term, plural=True)) == [expected]


@pytest.mark.parametrize(
    ("draft", "term", "facts", "expected"),
    [
        ("Der Server [sendet] eine Mail.", "abschicken", "plural", "Der Server schickt eine Mail ab."),
        ("Er [wählt] eine Farbe aus.", "bestimmen", "plural", "Er bestimmt eine Farbe."),
        ("Er [startet] den Test.", "anstoßen", "plural", "Er stößt den Test an."),
        ("Wenn er den Eintrag [löscht], gut.", "austragen", "plural", "Wenn er den Eintrag austrägt, gut."),
        ("Der Auftrag wurde [storniert].", "zurückziehen", "past", "Der Auftrag wurde zurückgezogen."),
        ("Die Mail wurde [gesendet].", "übermitteln", "past", "Die Mail wurde übermittelt."),
        ("Er [änderte] den Preis.", "anheben", "past", "Er hob den Preis an."),
        ("Löschen Sie die [installierten] Apps.", "einrichten", "past", "Löschen Sie die eingerichteten Apps."),
        ("[Nennen] Sie Ort, Tag und Zeit.", "angeben", "", "Geben Sie Ort, Tag und Zeit an."),
        ("[Wählen] Sie Rot und gehen Sie.", "festlegen", "", "Legen Sie Rot fest und gehen Sie."),
        ("[Öffnen] Sie die Datei, die hier liegt.", "abrufen", "", "Rufen Sie die Datei ab, die hier liegt."),
        ("Drücken Sie, um ihn zu [starten].", "auslösen", "", "Drücken Sie, um ihn auszulösen."),
        ("Drücken Sie, um ihn [aufzumachen].", "entriegeln", "", "Drücken Sie, um ihn zu entriegeln."),
        ("[Booten] Sie den Rechner.", "neu starten", "", "Starten Sie den Rechner neu."),
        ("[Öffnen] Datei", "aufrufen", "", "Datei aufrufen"),
        ("Sie müssen zuerst [buchen].", "sich eintragen", "", "Sie müssen sich zuerst eintragen."),
        ("Er [startet] jeden Tag.", "sich einwählen", "plural", "Er wählt sich jeden Tag ein."),
        ("Der Baum ist [tot].", "abgestorben", "", "Der Baum ist abgestorben."),
        ("Das ist ein [gültiger] Wert.", "flexibel", "", "Das ist ein flexibler Wert."),
    ],
)
def test_a_verb_or_adjective_takes_the_form_of_the_models_own(draft, term, facts, expected):
    assert list(fittings(draft, term, **dict.fromkeys(facts.split(), True))) == [expected]


@pytest.mark.parametrize(
    ("draft", "term", "joined", "expected"),
    [
        ("Prüfen Sie den [Bestellstatus].", "Lieferung", (False, True), "Prüfen Sie den Lieferungsstatus."),
        ("Die [Kundenadresse] fehlt.", "Abonnent", (False, True), "Die Abonnentenadresse fehlt."),
        ("Die [Fehlermeldung] ist lang.", "Text", (True, False), "Der Fehlertext ist lang."),
        ("Die [Kontonummer] fehlt.", "Daten", (False, True), "Die Datennummer fehlt."),
        ("Die [Kontonummer] fehlt.", "IBAN", (False, True), "Die IBAN-Nummer fehlt."),
        ("Der [Einsatz]- und Fehlerstatus", "Prüfung", (False, False), "Der Prüfungs- und Fehlerstatus"),
    ],
)
def test_a_term_replaces_only_its_part_of_a_compound(draft, term, joined, expected):
    assert list(fittings(draft, term, gender=M, joined=joined)) == [expected]


def test_a_noun_replaces_a_heading_but_no_command():
    assert list(fittings("[Testen] der Anlage", "Prüfung", gender=F)) == ["Prüfung der Anlage"]
    assert fittings("[Testen] Sie die Anlage", "Prüfung", gender=F) == {}


def test_a_copied_term_is_corrected():
    copied = {"native": False, "gender": F}
    assert list(fittings("Schließen Sie den [Luken].", "Luke", plural=True, **copied)) == ["Schließen Sie die Luken."]
    assert list(fittings("Die Benutzer [Nummer] ist alt.", "Nummer", beside=((4, 12), None), **copied)) == [
        "Die Benutzernummer ist alt."
    ]
    assert "Geteilte Ordner" in fittings("[Geteilt-Ordner]", "teilen", native=False, past=True)


def test_an_unknown_gender_is_not_confirmed_unless_no_word_shows_it():
    assert not any(one.sure for one in fittings("Öffnen Sie die [Datei].", "Blob").values())
    assert all(one.sure for one in fittings("Öffnen Sie die [Dateien].", "Blob", plural=True).values())


@pytest.mark.parametrize(
    ("verb", "third", "participle", "zu"),
    [
        ("empfehlen", "empfiehlt", "empfohlen", "zu empfehlen"),
        ("übernehmen", "übernimmt", "übernommen", "zu übernehmen"),
        ("umwandeln", "umwandelt", "umgewandelt", "umzuwandeln"),
        ("antworten", "antwortet", "geantwortet", "zu antworten"),
        ("vorbereiten", "vorbereitet", "vorbereitet", "vorzubereiten"),
        ("zuordnen", "zuordnet", "zugeordnet", "zuzuordnen"),
        ("kopieren", "kopiert", "kopiert", "zu kopieren"),
        ("herunterladen", "herunterlädt", "heruntergeladen", "herunterzuladen"),
    ],
)
def test_conjugation(verb, third, participle, zu):
    forms = GERMAN.conjugator.verb(verb)
    assert [forms.joined(form) for form in (Form.THIRD, Form.PARTICIPLE, Form.ZU)] == [third, participle, zu]


def test_a_terms_form_shows_its_part_of_speech():
    terms = {"Akte": Use.NOUN, "sich melden": Use.VERB, "gültig": Use.ADJECTIVE, "Speichern": Use.UNKNOWN}
    terms |= dict.fromkeys(("Druckerkabel", "Kundenportal", "Belegarchiv", "Rechenmodell"), Use.NOUN)
    terms |= dict.fromkeys(("Kontolos", "Systemlokal", "Standortneutral"), Use.UNKNOWN)
    assert {term: GERMAN.part_of_speech(term) for term in terms} == terms


@pytest.mark.parametrize(
    ("informal", "formal"),
    [
        ("Lade den Akku auf.", "Laden Sie den Akku auf."),
        ("Gib deinen Namen ein und melde dich an.", "Geben Sie Ihren Namen ein und melden Sie sich an."),
        ("Wenn du Hilfe brauchst, helfen wir dir.", "Wenn Sie Hilfe brauchen, helfen wir Ihnen."),
        ("Möchtest du das speichern?", "Möchten Sie das speichern?"),
        ("Sieh dir die Liste an.", "Sehen Sie sich die Liste an."),
        ("Erfahre mehr", "Erfahren Sie mehr"),
        ("Das ist für dich.", "Das ist für Sie."),
    ],
)
def test_an_address_converts_both_ways(informal, formal):
    def converted(text, formality):
        while other := next((one for one in GERMAN.addresses(text) if one.formality is not formality), None):
            text = Edited(text, other.converted[0]).text
        return text

    assert (converted(informal, Formality.MORE), converted(formal, Formality.LESS)) == (formal, informal)


@pytest.mark.parametrize(
    "text",
    [
        "Hier eine Auswahl",
        "Für :root eine Farbe",
        "E-Mail einen Link",
        "Suche nach Namen",
        "Leere Seite",
        "Teile des Textes",
        "Frage stellen",
        "Neue Mail",
    ],
)
def test_a_noun_or_adjective_is_no_command(text):
    assert list(GERMAN.addresses(text)) == []
