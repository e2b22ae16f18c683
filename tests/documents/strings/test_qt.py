import pytest
from lxml import etree
from support.documents import read, shown, translated

from termweave.documents import UnsupportedError
from termweave.errors import InputError

EMPTY = '<translation type="unfinished"></translation>'
PLURAL = '<message numerus="yes"><source>%n file(s)</source><translation type="unfinished">{}</translation></message>'


def catalogue(messages, language="de"):
    return f'<!DOCTYPE TS>\n<TS version="2.1" language="{language}"><context><name>Main</name>{messages}</context></TS>'


def message(source, translation=EMPTY):
    return f"<message><source>{source}</source>{translation}</message>"


def forms(text):
    return [form.text for form in etree.fromstring(text).iter("numerusform")]


def test_empty_messages_are_filled_and_stay_unfinished():
    kept = message("Done", "<translation>Fertig</translation>") + message("Old", '<translation type="vanished"/>')
    result = translated("a.ts", catalogue(message("&amp;Open &quot;%1&quot;") + kept))
    filled = '<translation type="unfinished">&amp;OPEN &quot;%1&quot;</translation>'
    assert result == catalogue(message("&amp;Open &quot;%1&quot;", filled) + kept)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("fr", "FILE FILES"),
        ("tr", "FILES"),
        ("pl", "FILE FILES FILES"),
        ("lv", "FILE FILES FILES"),
        ("ar", "FILES FILE FILES FILES FILES FILES"),
    ],
)
def test_a_plural_has_qts_forms(target, expected):
    result = translated("a.ts", catalogue(PLURAL.format("<numerusform/>"), ""), target=target)
    assert forms(result) == [f"%n {word}" for word in expected.split()]
    assert f'language="{target}"' in result


def test_a_persons_form_is_kept():
    text = catalogue(PLURAL.format("<numerusform>Eine</numerusform><numerusform/>"))
    assert forms(translated("a.ts", text)) == ["Eine", "%n FILES"]


def test_the_sources_own_catalogue_is_a_template():
    by_id = '<message id="a"><source/><translation>Hello</translation></message>'
    text = catalogue(PLURAL.format("<numerusform>%n file</numerusform>" * 2) + by_id, "en_US")
    assert shown(read("a.ts", text)) == ["%n file", "%n files", "Hello"]


def test_another_languages_translations_are_not_mixed_in():
    with pytest.raises(InputError, match="holds translations into fr, not de"):
        read("a.ts", catalogue(message("a", "<translation>b</translation>"), "fr"))


def test_typescript_is_of_another_kind():
    with pytest.raises(UnsupportedError, match="TypeScript"):
        read("a.ts", "export const a = 1;")


def test_a_message_needs_its_source():
    with pytest.raises(InputError, match="line 2: <message> has no <source>"):
        read("a.ts", catalogue("<message/>"))
