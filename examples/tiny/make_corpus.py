"""Writes corpus.tsv: software messages in English and German, from a small grammar with gender and case."""

import random
from pathlib import Path

NOUNS = [
    ("folder", "Ordner", "m"),
    ("report", "Bericht", "m"),
    ("draft", "Entwurf", "m"),
    ("entry", "Eintrag", "m"),
    ("calendar", "Kalender", "m"),
    ("file", "Datei", "f"),
    ("message", "Nachricht", "f"),
    ("table", "Tabelle", "f"),
    ("invoice", "Rechnung", "f"),
    ("template", "Vorlage", "f"),
    ("document", "Dokument", "n"),
    ("picture", "Bild", "n"),
    ("archive", "Archiv", "n"),
    ("profile", "Profil", "n"),
    ("form", "Formular", "n"),
]
ADJECTIVES = [
    ("new", "neu"),
    ("old", "alt"),
    ("empty", "leer"),
    ("large", "groß"),
    ("first", "erst"),
    ("last", "letzt"),
]
VERBS = [  # English base and participle; German infinitive and participle
    ("open", "opened", "öffnen", "geöffnet"),
    ("save", "saved", "speichern", "gespeichert"),
    ("delete", "deleted", "löschen", "gelöscht"),
    ("print", "printed", "drucken", "gedruckt"),
    ("copy", "copied", "kopieren", "kopiert"),
    ("send", "sent", "senden", "gesendet"),
    ("check", "checked", "prüfen", "geprüft"),
    ("close", "closed", "schließen", "geschlossen"),
]
ARTICLES = {"m": ("der", "den"), "f": ("die", "die"), "n": ("das", "das")}  # as subject, as object
SENTENCES = [
    ("{verb} {thing}.", "{infinitive} Sie {object}."),
    ("please {verb} {thing} again.", "bitte {infinitive} Sie {object} erneut."),
    ("do you want to {verb} {thing}?", "möchten Sie {object} {infinitive}?"),
    ("you cannot {verb} {thing}.", "Sie können {object} nicht {infinitive}."),
    ("{thing} was {done}.", "{subject} wurde {participle}."),
    ("{thing} could not be {done}.", "{subject} konnte nicht {participle} werden."),
    ("wait until {thing} is {done}.", "warten Sie, bis {subject} {participle} ist."),
]


def pair(chance: random.Random) -> str:
    noun, german_noun, gender = chance.choice(NOUNS)
    adjective, stem = chance.choice(ADJECTIVES) if chance.random() < 0.6 else ("", "")
    subject_article, object_article = ARTICLES[gender]
    words = dict(zip(("verb", "done", "infinitive", "participle"), chance.choice(VERBS), strict=True))
    words["thing"] = f"the {adjective} {noun}"
    words["subject"] = f"{subject_article} {stem and stem + 'e'} {german_noun}"
    words["object"] = f"{object_article} {stem and stem + ('en' if gender == 'm' else 'e')} {german_noun}"
    sides = (" ".join(pattern.format(**words).split()) for pattern in chance.choice(SENTENCES))
    return "\t".join(side[0].upper() + side[1:] for side in sides)


if __name__ == "__main__":
    chance = random.Random(1)
    lines = dict.fromkeys(pair(chance) for _ in range(1000))
    Path(__file__).with_name("corpus.tsv").write_text("\n".join(["en\tde", *lines, ""]), encoding="utf-8")
