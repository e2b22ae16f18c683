"""In a draft, [brackets] hold the words that the term replaces, and <angles> a pronoun that may mean it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.languages import language_of
from termweave.languages.grammar import Gender, Slot, Use
from termweave.text.edits import Edited


def fittings(code, draft, term, **options):
    """Each text with whether it is sure, the likeliest first."""
    text = re.sub(r"[][<>]", "", draft)
    span = draft.index("["), draft.index("]") - 1
    pronouns = ((draft.index("<") - 2, draft.index(">") - 3),) if "<" in draft else ()
    found = language_of(code).fit(Slot(text, span, term, pronouns=pronouns, **options))
    return [
        (Edited(text, [one.term, *one.others]).text, one.sure) for one in sorted(found, key=lambda one: one.penalty)
    ]


def rows(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


NOUNS = """
ru | Откройте этот новый [каталог]. | папка | Откройте эту новую папку.
ru | Этот [каталог] был удалён. | папка | Эта папка была удалена.
ru | Войдите в свой [аккаунт]. | учётная запись | Войдите в свою учётную запись.
ru | Имя вашего [аккаунта] изменено. | учетная запись | Имя вашей учетной записи изменено.
ru | [Учётная запись] недоступна. | аккаунт | Аккаунт недоступен.
ru | [Каталог] «Почта» пуст и скрыт. | папка | Папка «Почта» пуста и скрыта.
ru | [Каталог], который был создан вчера, удалён. | папка | Папка, которая была создана вчера, удалена.
ru | Это [каталог], который вы выбрали. | папка | Это папка, которую вы выбрали.
ru | Удалите [каталог], созданный вчера. | папка | Удалите папку, созданную вчера.
ru | Пользователь, создавший [каталог], ушёл. | папка | Пользователь, создавший папку, ушёл.
ru | Выберите [каталог] и откройте <его>. | папка | Выберите папку и откройте её.
ru | Закройте [каталог], если <он> открыт. | папка | Закройте папку, если она открыта.
ru | Система удалила [каталог]. | папка | Система удалила папку.
ru | Сервер удалил [каталог]. | папка | Сервер удалил папку.
ru | Произошёл [сбой]. | ошибка | Произошла ошибка.
ru | Добавьте новую [запись]. | участник | Добавьте нового участника.
ru | Удалите два старых [каталога]. | папка | Удалите две старые папки.
ru | Удалено 5 [каталогов]. | учётная запись | Удалено 5 учётных записей.
ru | Удалите 3 [папки]. | общий каталог | Удалите 3 общих каталога.
ru | Удалено %d [папки] | каталог | Удалено %d каталога
ru | Сведения о [сбое] | ошибка | Сведения об ошибке
ru | Работа с [каталогом] | список рассылки | Работа со списком рассылки
ru | Эта [конфигурация] устарела. | настройки | Эти настройки устарели.
ru | Это [окно]. | панель | Это панель.
ru | Это [окно] закрыто. | панель | Эта панель закрыта.
ru | Нет [документа] | PDF-файл | Нет PDF-файла
ru | Ярлык на [экране] | рабочий стол | Ярлык на рабочем столе
ru | Примите [правила]. | условия и положения | Примите условия и положения.
ru | Согласие с [правилами] | условия и положения | Согласие с условиями и положениями
ru | [Каталог] удалён, а файл сохранён. | папка | Папка удалена, а файл сохранён.
ru | [Каталог] удалён и файл закрыт. | папка | Папка удалена и файл закрыт.
ru | Один из [каталогов] повреждён. | папка | Одна из папок повреждена.
ru | Удалите файл и [каталог]. | папка | Удалите файл и папку.
ru | Файл и [каталог] удалены. | папка | Файл и папка удалены.
ru | [Каталог] создал администратор. | папка | Папку создал администратор.
ru | [Каталог] не может быть пустым. | папка | Папка не может быть пустой.
ru | Используйте [программу] для входа. | клиент | Используйте клиент для входа.
ru | Спросите [покупателя]. | клиент | Спросите клиента.
ru | Ключ для [службы] | API | Ключ для API
pl | Zapytaj [właściciela]. | administrator | Zapytaj administratora.
pl | [Administrator] wyszedł. | osoba | Osoba wyszła.
ru | Управляйте [данными]. | база | Управляйте базой.
pl | Użyj [wiadomości]. | list | Użyj listu.
pl | Wybierz jeden z [plików]. | teczka | Wybierz jedną z teczek.
pl | Otwórz ten nowy [katalog]. | teczka | Otwórz tę nową teczkę.
pl | Ten [katalog] został usunięty. | teczka | Ta teczka została usunięta.
pl | Nie można otworzyć [teczki]. | plik tekstowy | Nie można otworzyć pliku tekstowego.
pl | Zapisz w [katalogu] głównym. | teczka | Zapisz w teczce głównej.
pl | [Plik], który wybrałeś, jest pusty. | wiadomość | Wiadomość, którą wybrałeś, jest pusta.
pl | Wybierz [plik] i otwórz <go>. | wiadomość | Wybierz wiadomość i otwórz ją.
pl | Nowe [osoby] zostały dodane. | użytkownik | Nowi użytkownicy zostali dodani.
pl | Usuń dwa [pliki]. | wiadomość | Usuń dwie wiadomości.
pl | Dwie [osoby] czekały. | użytkownik | Dwóch użytkowników czekało.
pl | Usunięto 5 [plików]. | kopia zapasowa | Usunięto 5 kopii zapasowych.
pl | Zmiany w [dodatku] | wtyczka | Zmiany we wtyczce
pl | Nie otwarto [pliku], bo został usunięty. | wiadomość | Nie otwarto wiadomości, bo została usunięta.
pl | Nazwa twojego [profilu] | konto użytkownika | Nazwa twojego konta użytkownika
cs | Otevřete tento nový [adresář]. | složka | Otevřete tuto novou složku.
cs | Tento [adresář] byl smazán. | složka | Tato složka byla smazána.
cs | Soubor je v jiném [adresáři]. | složka | Soubor je v jiné složce.
cs | Seznam všech [adresářů] | sdílená složka | Seznam všech sdílených složek
cs | [Adresář], který jste vybrali, je prázdný. | složka | Složka, kterou jste vybrali, je prázdná.
cs | Vyberte [adresář] a otevřete <ho>. | složka | Vyberte složku a otevřete ji.
cs | Dvě nové [osoby] čekaly. | uživatel | Dva noví uživatelé čekali.
cs | Přidejte novou [osobu]. | klient | Přidejte nového klienta.
cs | Smažte pět [adresářů]. | účet | Smažte pět účtů.
cs | Pracujte s [adresářem]. | složka | Pracujte se složkou.
cs | Hraje si se [psem]. | kočka | Hraje si s kočkou.
cs | Zavřete [dveře]. | okno | Zavřete okno.
cs | [Adresář] nelze otevřít. | složka | Složku nelze otevřít.
cs | Malí [chlapci] běželi. | dítě | Malé děti běžely.
cs | Žena v modrém [oděvu] | šaty | Žena v modrých šatech
cs | Změna vaší [konfigurace] | nastavení | Změna vašeho nastavení
"""
ADJECTIVES = """
ru | Работа с [особым] шаблоном | пользовательский | Работа с пользовательским шаблоном
ru | Откройте [общую] папку. | сохранённый | Откройте сохранённую папку.
ru | Папка [свободна]. | доступный | Папка доступна.
ru | Сведения о [совместном] доступе | общий | Сведения об общем доступе
pl | Otwórz [wspólną] teczkę. | udostępniony | Otwórz udostępnioną teczkę.
pl | Ustawienia [standardowe] | domyślny | Ustawienia domyślne
pl | Wybierz [większy] plik. | nowy | Wybierz nowszy plik.
cs | Otevřete [vlastní] šablonu. | uživatelský | Otevřete uživatelskou šablonu.
cs | Je ve [vlastní] šabloně. | uživatelský | Je v uživatelské šabloně.
cs | Složka je [aktivní]. | dostupný | Složka je dostupná.
"""
VERBS = """
ru | [Сотрите] файл. | удалить | Удалите файл.
ru | Папка была [стёрта]. | удалить | Папка была удалена.
ru | Система [стёрла] файл. | удалить | Система удалила файл.
ru | Вы [сотрёте] файл. | удалить | Вы удалите файл.
ru | Система [сотрёт] файл. | удалять | Система будет удалять файл.
ru | Файлы [стираются]. | удалять | Файлы удаляются.
ru | Список [стёртых] файлов | удалить | Список удалённых файлов
ru | [Войдите] снова. | авторизоваться | Авторизуйтесь снова.
ru | Мы [скопировали] файл. | сохранить | Мы сохранили файл.
pl | [Skasuj] plik. | usunąć | Usuń plik.
pl | Wiadomość została [skasowana]. | usunąć | Wiadomość została usunięta.
pl | [Skasowałam] plik. | usunąć | Usunęłam plik.
pl | [Skasowano] plik. | usunąć | Usunięto plik.
pl | [Wejdź] ponownie. | zalogować się | Zaloguj się ponownie.
pl | Użytkownik [zalogował] się wczoraj. | wejść | Użytkownik wszedł wczoraj.
pl | [Kasowanie] pliku | usuwać | Usuwanie pliku
cs | [Smažte] soubor. | odstranit | Odstraňte soubor.
cs | Složka byla [smazána]. | odstranit | Složka byla odstraněna.
cs | Systém [smazal] soubor. | otevřít | Systém otevřel soubor.
cs | Soubor byl [nahrán]. | stáhnout | Soubor byl stažen.
cs | Muži [nesou] krabice. | držet | Muži drží krabice.
cs | Systém soubor [nesmazal]. | uložit | Systém soubor neuložil.
cs | [Vstupte] znovu. | přihlásit se | Přihlaste se znovu.
cs | Nový uživatel [vstoupil] včera. | přihlásit se | Nový uživatel se přihlásil včera.
cs | Čekejte, až uživatel [vstoupí]. | přihlásit se | Čekejte, až se uživatel přihlásí.
cs | Muž se [dívá] na moře. | hledět | Muž hledí na moře.
cs | Soubor se [ukládá]. | zapisovat | Soubor se zapisuje.
"""
COPIED = """
ru | Файл лежит в этом [папка]. | папка | Файл лежит в этой папке.
ru | Откройте новый [учётная запись]. | учётная запись | Откройте новую учётную запись.
ru | [Папка] был удалён. | папка | Папка была удалена.
ru | Откройте [общий] папку. | общий | Откройте общую папку.
ru | Нужно [удалить] файл. | удалить | Нужно удалить файл.
pl | Przenieś plik do [kopia zapasowa]. | kopia zapasowa | Przenieś plik do kopii zapasowej.
cs | Pracujte s novým [složka]. | složka | Pracujte s novou složkou.
cs | Dva muži [vystupuje] venku. | vystupovat | Dva muži vystupují venku.
"""


@pytest.mark.parametrize(("code", "draft", "term", "expected"), rows(NOUNS) + rows(ADJECTIVES) + rows(VERBS))
def test_a_term_takes_the_form_of_the_models_word(code, draft, term, expected):
    assert fittings(code, draft, term)[0] == (expected, True)


@pytest.mark.parametrize(("code", "draft", "term", "expected"), rows(COPIED))
def test_a_copied_term_takes_the_form_that_its_sentence_needs(code, draft, term, expected):
    assert fittings(code, draft, term, native=False)[0] == (expected, True)


def test_the_source_settles_a_form_that_may_be_singular_or_plural():
    assert fittings("ru", "Удалите [папки].", "каталог", plural=True)[0][0] == "Удалите каталоги."
    assert fittings("ru", "Имя [папки]", "каталог")[0][0] == "Имя каталога"


@pytest.mark.parametrize(
    ("code", "draft", "term", "gender", "expected"),
    [
        ("ru", "Новая [служба] запущена.", "API", Gender.MASCULINE, "Новый API запущен."),
        ("ru", "Новый [сервис] запущен.", "CRM", Gender.FEMININE, "Новая CRM запущена."),
        ("ru", "Горячий [чай] подан.", "кофе", Gender.NEUTER, "Горячее кофе подано."),
        ("cs", "Práce s novým [souborem]", "keš", Gender.FEMININE, "Práce s novou keší"),
        ("cs", "Práce s novou [složkou]", "keš", Gender.MASCULINE, "Práce s novým kešem"),
    ],
)
def test_the_glossarys_gender_wins(code, draft, term, gender, expected):
    assert fittings(code, draft, term, gender=gender)[0][0] == expected


def test_an_exact_term_stays_while_its_neighbours_agree():
    assert fittings("cs", "Je v novém [adresáři].", "Galerie", exact=True)[0][0] == "Je v nové Galerie."


@pytest.mark.parametrize(
    ("code", "draft", "term", "options", "expected"),
    [
        ("ru", "Система [стирает] файл.", "удалить", {}, "Система удалит файл."),  # now the future
        ("ru", "Вы [настраиваете] сервер.", "управлять", {}, "Вы управляете сервер."),  # it takes another case
        ("ru", "Система [удалять] файл.", "удалять", {"native": False}, "Система удаляет файл."),
        ("ru", "Не [стирайте] файл.", "удалить", {}, "Не удалите файл."),  # a prohibition needs the other aspect
        ("ru", "Новая [служба] запущена.", "API", {}, "Новый API запущен."),  # of unknown gender
        ("pl", "Praca z [plikiem]", "splunker", {}, "Praca ze splunkerem"),
        ("cs", "Práce s [adresářem]", "flumpík", {}, "Práce s flumpíkem"),
    ],
)
def test_a_form_that_cant_be_confirmed_says_so(code, draft, term, options, expected):
    assert fittings(code, draft, term, **options)[0] == (expected, False)


@pytest.mark.parametrize(
    ("code", "draft", "term", "options"),
    [
        ("ru", "[Сетевое] подключение", "сеть", {}),
        ("ru", "[Заметьте], что это долго.", "заметка", {}),
        ("pl", "Otwórz [plik].", "zapisać", {"use": Use.VERB}),
        ("cs", "Dítě jí [zmrzlinu].", "krém", {"joined": (True, False)}),
    ],
)
def test_words_of_another_kind_are_not_replaced(code, draft, term, options):
    assert fittings(code, draft, term, **options) == []


@pytest.mark.parametrize("code", ["ru", "pl", "cs"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(data=st.data())
def test_edits_never_overlap_in_any_jumble_of_words(code, data):
    own = [row for row in rows(NOUNS) + rows(ADJECTIVES) + rows(VERBS) if row[0] == code]
    vocabulary = sorted({word for row in own for word in re.findall(r"[\w%-]+|\S", row[3])})
    words = data.draw(st.lists(st.sampled_from(vocabulary), min_size=1, max_size=9))
    at = data.draw(st.integers(0, len(words) - 1))
    text, start = " ".join(words), sum(len(word) + 1 for word in words[:at])
    term = data.draw(st.sampled_from([row[2] for row in own]) | st.text(max_size=5))
    slot = Slot(text, (start, start + len(words[at])), term, native=data.draw(st.booleans()))
    ways = [[one.term, *one.others] for one in language_of(code).fit(slot)]
    ways += [list(way) for address in language_of(code).addresses(text) for way in address.converted]
    for edits in ways:
        ends = [end for span, _ in sorted(edits) for end in span]
        assert ends == sorted(ends)
