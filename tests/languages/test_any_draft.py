"""Whatever a model writes, a language's edits stay inside the text."""

from random import Random

import pytest

from termweave.alignment.links import words
from termweave.languages import language_of
from termweave.languages.grammar import Gender, Slot, Use

MARKS = [*",.:()-\"'/?", "...", "\ufffc", "3", "X", "é", "a-b", "A-"]
TERMS = {
    "de": "Akte, sich anmelden, neu starten, leer, offener Posten, X, E-Mail, Öffnen, in Ordnung, 3D, C++, - a",
    "fr": "chemise, se connecter, vide, tableau de bord, X, l'eau, mettre à jour, 3D, C++, - a",
    "es": "carpeta, conectarse, vacío, agua, hoja de cálculo, X, 3D, C++, - a",
    "ro": "mapă, a se conecta, a citi, gol, cod de acces, X, 3D, C++, - a",
    "pt": "pasta, guardar, cartão de crédito, X, 3D, C++, - a",
    "ja": "文書, 開く, 保存する, 新しい, ログを, API, C++, - a",
    "zh": "文件夹, 的, API, C++, - a",
    "ko": "서랍, 폴더로, 작업 폴더, 저장하다, 다, URL, C++, - a",
    "ar": "مجلد, المجلد, لوحة مفاتيح, حفظ, في, C++, - a",
    "ru": "папка, учётная запись, удалить, общий, условия и положения, X, 3D, C++, - a",
    "pl": "teczka, plik tekstowy, zalogować się, się, pusty, X, 3D, C++, - a",
    "cs": "složka, sdílený soubor, přihlásit se, se, prázdný, X, 3D, C++, - a",
}


def any_slot(language, random):
    vocabulary = " ".join(language.probes() or TERMS[language.code].split(", ")).split() + sorted(
        language.function_words
    )
    text = " ".join(random.choice(random.choice([vocabulary] * 3 + [MARKS])) for _ in range(random.randint(1, 8)))
    text += random.choice(["", ".", ","])
    spans = [tuple(span) for span in words(text).tolist()]
    first = random.randrange(len(spans))
    return Slot(
        text,
        (spans[first][0], random.choice(spans[first : first + 2])[1]),
        random.choice(TERMS[language.code].split(", ")),
        use=random.choice([Use.UNKNOWN, Use.NOUN, Use.VERB, Use.ADJECTIVE]),
        gender=random.choice([None, *Gender][: 4 if language.code in ("de", "ro") else 3]),
        joined=(random.random() < 0.2, random.random() < 0.2),
        beside=(spans[first - 1], spans[-1]),
        pronouns=tuple(spans[first + 2 :][-1:]),
        **{name: random.random() < 0.5 for name in ("native", "plural", "exact", "inflected", "past")},
    )


@pytest.mark.parametrize("code", TERMS)
def test_edits_lie_in_the_text(code):
    language, random = language_of(code), Random(0)
    for slot in (any_slot(language, random) for _ in range(600)):
        edits = [edit for one in language.fit(slot) for edit in (one.term, *one.others)]
        edits += [edit for one in language.addresses(slot.text) for way in one.converted for edit in way]
        assert all(0 <= start <= end <= len(slot.text) for (start, end), _ in edits), slot
