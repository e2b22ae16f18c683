import json
import plistlib

import openstep_plist
import pytest
from support.documents import read, reverse, shown, translated

from termweave.errors import InputError

STRINGS = r"""/* "not" = "an entry"; */
"greeting" = "Say \"hi\"\nto %@"; // a note
bare_key = bare;
"Its own key";
"CFBundleVersion" = "one";
"emoji"="a \UD83D\UDE00 b";
"""


def rule(**forms):
    return {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType", "NSStringFormatValueTypeKey": "d", **forms}


def stringsdict(target, warnings=None, **forms):
    entry = {"NSStringLocalizedFormatKey": "Found %#@files@", "files": rule(**forms)}
    text = translated("a.stringsdict", plistlib.dumps({"key": entry}), warnings=warnings, target=target)
    return plistlib.loads(text.encode())["key"]


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def draft(value):
    return unit(value, "needs_review")


def plural(**forms):
    return {"variations": {"plural": forms}}


def catalogue(strings):
    content = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(content, indent=2, separators=(",", " : "), sort_keys=True, ensure_ascii=False)


def test_strings():
    result = translated("a.strings", STRINGS)
    assert openstep_plist.loads(result) == {
        "greeting": 'SAY "HI"\nTO %@',
        "bare_key": "BARE",
        "Its own key": "ITS OWN KEY",
        "CFBundleVersion": "one",
        "emoji": "A 😀 B",
    }
    assert result.startswith('/* "not" = "an entry"; */\n') and "; // a note\n" in result


def test_moved_arguments_are_numbered():
    assert translated("a.strings", 'a = "%@ has %lld";', reverse) == 'a = "%2$lld has %1$@";'


def test_strings_may_be_a_property_list():
    assert plistlib.loads(translated("a.strings", plistlib.dumps({"a": "b"})).encode()) == {"a": "B"}


def test_a_plural_gains_its_languages_forms():
    warnings = []
    assert stringsdict("ru", warnings, zero="no files", one="one file", other="%d files") == {
        "NSStringLocalizedFormatKey": "FOUND %#@files@",
        "files": rule(zero="NO FILES", one="%d FILE", few="%d FILES", many="%d FILES", other="%d FILES"),
    }
    assert warnings == ["plural-form"]


def test_a_plural_loses_the_forms_that_its_language_lacks():
    assert stringsdict("ja", zero="none", one="a file", other="%d files")["files"] == rule(
        zero="NONE", other="%d FILES"
    )


def test_a_catalogue_gains_a_language_as_xcode_would_write_it():
    others = {"de": unit("Öffnen"), "it": unit("Apri")}
    kept = {"Brand": {"shouldTranslate": False}, "Old": {"extractionState": "stale"}, "": {}}
    source = {"Save %@": {"comment": "A verb"}, "open": {"localizations": {"en": unit("Open"), **others}}, **kept}
    assert translated("a.xcstrings", catalogue(source), target="fr") == catalogue(
        {
            "Save %@": {"comment": "A verb", "localizations": {"fr": draft("SAVE %@")}},
            "open": {"localizations": {"en": unit("Open"), "fr": draft("OPEN"), **others}},
            **kept,
        }
    )


def test_a_catalogues_variations_and_substitutions():
    def localisation(text, **forms):
        substitution = {"argNum": 1, "formatSpecifier": "lld", **plural(**forms)}
        return {"variations": {"device": {"mac": text}}, "substitutions": {"n": substitution}}

    english = localisation(unit("Click %#@n@"), one=unit("one row"), other=unit("%arg rows"))
    result = translated("a.xcstrings", catalogue({"a": {"localizations": {"en": english}}}), target="ru")
    rows = dict.fromkeys(("few", "many", "other"), draft("%arg ROWS"))
    russian = localisation(draft("CLICK %#@n@"), one=draft("%arg ROW"), **rows)
    assert result == catalogue({"a": {"localizations": {"en": english, "ru": russian}}})


def test_a_persons_translation_is_kept_even_in_another_shape():
    text = catalogue({"%lld rows": {"localizations": {"de": plural(one=unit("Eine"), other=unit("%lld Zeilen"))}}})
    assert translated("a.xcstrings", text) == text
    again = json.loads(translated("a.xcstrings", text, overwrite=True))
    assert again["strings"]["%lld rows"]["localizations"] == {"de": draft("%lld ROWS")}


def test_only_the_missing_forms_are_filled():
    english, german = plural(one=unit("a row"), other=unit("rows")), plural(one=unit("Zeile"), other=unit("", "new"))
    result = translated("a.xcstrings", catalogue({"a": {"localizations": {"en": english, "de": german}}}))
    german = plural(one=unit("Zeile"), other=draft("ROWS"))
    assert result == catalogue({"a": {"localizations": {"en": english, "de": german}}})


def test_a_language_has_the_catalogues_name():
    assert '"zh-Hans"' in translated("a.xcstrings", catalogue({"a": {}}), target="zh")
    assert not shown(read("a.xcstrings", catalogue({"a": {"localizations": {"pt_BR": unit("b")}}}), "pt-BR"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.strings", 'a = "b";\nc = "d"\ne = "f";', "line 2: .*expected ; after the value"),
        ("a.strings", '\n"a" = “b”;', "line 2: .*straight quotation marks"),
        ("a.strings", '\n"a" "b";', "line 2: .*expected = after the key"),
        ("a.strings", '\n"a" = "b;', "line 2: .*quotation mark is not closed"),
        ("a.strings", "\n/* a", "line 2: .*comment is not closed"),
        ("a.strings", '\na = "\\UD83D";', "line 2: .*half of a surrogate pair"),
        ("a.strings", "bplist00", "is compiled"),
        ("a.stringsdict", "<plist><dict>\n<key>a</key></dict></plist>", "line 2: .*a <key> and a value in turn"),
        ("a.stringsdict", "<plist><array/></plist>", "line 1: .*lacks a <plist> with a <dict>"),
        ("a.xcstrings", "{}", 'line 1: .*needs "sourceLanguage"'),
        ("a.xcstrings", catalogue({"a": "b"}), "line 4: .*'a' must hold an object"),
        ("a.xcstrings", catalogue({}).replace('"en"', '"de"'), "has de as its source language"),
        ("a.xcstrings", catalogue({}).replace('"en"', '"en."'), "'en.', is no language"),
    ],
)
def test_malformed(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)
