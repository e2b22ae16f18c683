import pytest

from termweave.glossary.entries import Entry
from termweave.glossary.finding import find_targets
from termweave.languages import language_of, slavic
from termweave.languages.grammar import Formality, Use
from termweave.text.edits import Edited


def found(code, term, text):
    return [text[start:end] for start, end in find_targets(Entry("term", (term,)), text, code)]


@pytest.mark.parametrize(
    ("code", "term", "text", "expected"),
    [
        ("ru", "учётная запись", "Войдите в учетную запись.", ["учетную запись"]),
        ("ru", "удалить", "Удалённые файлы", ["Удалённые"]),
        ("ru", "сохранять", "Файл сохраняется.", ["сохраняется"]),
        ("ru", "дашборд", "Работа с дашбордами", ["дашбордами"]),
        ("ru", "сталь", "Он стал другим.", []),
        ("ru", "сохранённый", "Сохраните файл.", []),
        ("pl", "kopia zapasowa", "Brak kopii zapasowych", ["kopii zapasowych"]),
        ("pl", "zalogować się", "Nie możesz się teraz zalogować.", ["zalogować"]),
        ("pl", "znajdować się", "Program znajduje plik.", []),
        ("pl", "splunker", "Praca ze splunkerami", ["splunkerami"]),
        ("cs", "uživatel", "Seznam uživatelů", ["uživatelů"]),
        ("cs", "přihlásit se", "Nejprve se znovu přihlaste.", ["přihlaste"]),
        ("cs", "synchronizovat", "Soubor se nesynchronizuje.", ["nesynchronizuje"]),
        ("cs", "cloudový", "Ve cloudovém úložišti", ["cloudovém"]),
        ("cs", "soubor", "Souboj začal.", []),
    ],
)
def test_a_term_is_found_in_its_own_forms(code, term, text, expected):
    assert found(code, term, text) == expected


@pytest.mark.parametrize(
    ("code", "term", "present", "absent"),
    [
        ("ru", "учётная запись", "учётную запись, учётной записи, учётных записей", "учётно записей, учётная записи"),
        ("ru", "список рассылки", "списка рассылки, спискам рассылки", "список рассылок"),
        ("pl", "plik tekstowy", "pliku tekstowego, plikami tekstowymi", "plikiem tekstowy"),
        ("cs", "sdílená složka", "sdílené složce, sdílených složek", "sdílená složce"),
        ("cs", "dálka", "dálce, dálek", "dálkovi"),
        ("cs", "brýle", "brýlí, brýlemi", "brýli"),
        ("cs", "sloupec", "sloupce, sloupcem", "sloupcovi"),
        ("cs", "kámen", "kamene, kameny", "kámeně"),
        ("cs", "dům", "domu, domech", "důmu"),
        ("cs", "účet", "účtu, účtech", "účetu"),
        ("cs", "kolega", "kolegovi, kolezích", "koleze"),
        ("cs", "muzeum", "muzea, muzeích", "muzeumu"),
        ("cs", "téma", "tématu, témata", "témou"),
        ("cs", "sukně", "sukni, sukní", "sukňi"),
        ("cs", "platba", "platbě, plateb", "platb"),
        ("cs", "odeslat", "odešle, odešlete, odeslala", "odeslá"),
        ("cs", "najít", "najde, našel, najděte", "najil"),
    ],
)
def test_forms_agree_within(code, term, present, absent):
    present, absent = set(present.split(", ")), set(absent.split(", "))
    assert set(language_of(code).forms(term)) & (present | absent) == present


@pytest.mark.parametrize(
    ("code", "terms", "use"),
    [
        ("ru", "папка, учётная запись, рабочий стол", Use.NOUN),
        ("ru", "удалить, сделать копию", Use.VERB),
        ("ru", "доступный", Use.ADJECTIVE),
        ("ru", "печь, API, быстро", Use.UNKNOWN),
        ("pl", "plik, kopia zapasowa", Use.NOUN),
        ("pl", "zapisać, zalogować się", Use.VERB),
        ("pl", "domyślny", Use.ADJECTIVE),
        ("cs", "soubor, nastavení, sdílená složka, účet", Use.NOUN),
        ("cs", "uložit, přihlásit se, synchronizovat", Use.VERB),
        ("cs", "výchozí, sdílený", Use.ADJECTIVE),
        ("cs", "stát", Use.UNKNOWN),
    ],
)
def test_part_of_speech(code, terms, use):
    assert {term: language_of(code).part_of_speech(term) for term in terms.split(", ")} == dict.fromkeys(
        terms.split(", "), use
    )


@pytest.mark.parametrize(
    ("code", "term", "plural"),
    [
        ("ru", "Учётная запись", "Учётные записи"),
        ("ru", "API", "API"),
        ("pl", "nowy użytkownik", "nowi użytkownicy"),
        ("cs", "malé dítě", "malé děti"),
        ("cs", "heslo správce", "hesla správce"),
    ],
)
def test_plural(code, term, plural):
    assert language_of(code).plural(term) == plural


def converted(code, text, formality):
    """Takes the first way to change each address."""
    for _ in range(9):
        unmet = [one for one in language_of(code).addresses(text) if one.formality is not formality]
        if not unmet:
            return text
        text = Edited(text, unmet[0].converted[0]).text
    raise AssertionError(text)


@pytest.mark.parametrize(
    ("code", "informal", "formal"),
    [
        ("ru", "Открой свою папку и сохрани файл.", "Откройте свою папку и сохраните файл."),
        ("ru", "Ты уверен, что хочешь выйти?", "Вы уверены, что хотите выйти?"),
        ("ru", "Ты сохранишь файл в твоей папке.", "Вы сохраните файл в вашей папке."),
        ("ru", "У тебя нет прав, и мы тебе напишем.", "У вас нет прав, и мы вам напишем."),
        ("cs", "Otevři složku a ulož soubor.", "Otevřete složku a uložte soubor."),
        ("cs", "Chceš změnit tvoje heslo?", "Chcete změnit vaše heslo?"),
        ("cs", "Uložil jsi soubor pro tebe.", "Uložil jste soubor pro vás."),
        ("cs", "Pošleme ti zprávu.", "Pošleme vám zprávu."),
        ("pl", "Zapisz plik.", "Proszę zapisać plik."),
        ("pl", "Ustaw hasło.", "Proszę ustawić hasło."),
        ("pl", "Nie zamykaj okna.", "Proszę nie zamykać okna."),
        ("pl", "Otwórz okno i zapisz plik.", "Proszę otworzyć okno i zapisać plik."),
        ("pl", "Czy chcesz zapisać plik?", "Czy chce Pan zapisać plik?"),
        ("pl", "Czy zapisałaś plik?", "Czy zapisała Pani plik?"),
        ("pl", "Twoje hasło wygasło.", "Pana hasło wygasło."),
        ("pl", "Mamy dla ciebie wiadomość.", "Mamy dla Pana wiadomość."),
    ],
)
def test_an_address_changes_both_ways(code, informal, formal):
    assert converted(code, informal, Formality.MORE) == formal
    assert converted(code, formal, Formality.LESS) == informal


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("ru", "Мой файл и три папки"),
        ("ru", "Сохранить файл"),
        ("cs", "Ty soubory jsou velké."),
        ("cs", "Seznam změn"),
        ("cs", "Počet souborů roste."),
        ("ru", "Готово, почти всё."),
        ("pl", "Hasło może mieć osiem znaków."),
        ("pl", "Ci użytkownicy są nowi."),
        ("pl", "Zapisz plik"),
        ("pl", "Plik lub folder nie istnieje."),
        ("pl", "Pan Kowalski czeka."),
    ],
)
def test_these_address_nobody(code, text):
    assert list(language_of(code).addresses(text)) == []


def test_without_its_library_a_language_has_the_dictionarys_forms(monkeypatch):
    monkeypatch.setattr(slavic, "find_spec", lambda name: None)
    assert slavic.load_polish("pl").lacking and not language_of("cs").lacking
    assert "папку" in slavic.load_russian("ru").forms("папка")
