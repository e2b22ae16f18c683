"""Numbers survive as placeholders do, and a count's stand-in gives its noun the right form."""

import pytest
from support.scripted import ScriptedBackend

from termweave import Glossary, Translator
from termweave.backends.protocol import Capability
from termweave.languages import language_of


def translate(source, script, target="de"):
    backend = ScriptedBackend(script, Capability.CONSTRAIN, ("en", target))
    [result] = Translator(backend).translate([source])
    return result, backend.requests


@pytest.mark.parametrize(
    ("source", "answer", "target"),
    [
        ("It costs 12,500.50 euros.", "Es kostet 12 500,5 Euro.", "de"),
        ("Take 2 of the 100 boxes.", "Nimm zwei der hundert Kisten.", "de"),
        ("Come at 7:45 pm.", "Komm um 19.45 Uhr.", "de"),
        ("It was 2,750,000 euros.", "Es waren 2,75 Millionen Euro.", "de"),
        ("It was 1.35 billion.", "Fueron 1350 millones.", "es"),
        ("It was 25,000 yen.", "2万5000円でした。", "ja"),
        ("It was 350 million won.", "3억 5000만 원이었다.", "ko"),
        ("Back in the 1990s.", "Damals in den 90ern.", "de"),
    ],
)
def test_a_number_may_be_written_the_targets_way(source, answer, target):
    result, requests = translate(source, lambda request: answer, target)
    assert (result.text, result.warnings, len(requests)) == (answer, (), 1)


@pytest.mark.parametrize(
    ("number", "wrong", "right"),
    [
        ("308", "307", "308"),
        ("336", "3 36", "336"),
        ("308", "3080", "308"),
        ("300", "30", "300"),
        ("7", "8", "7"),
        ("451", "das", "451"),
        ("1,500", "1.600", "1.500"),
        ("1,500.25", "1.500,35", "1.500,25"),
        ("4.12", "4.13", "4.12"),
    ],
)
def test_a_changed_number_is_asked_for_again_as_a_placeholder(number, wrong, right):
    def script(request):
        return f"Wo ist Paket {'73' if '73' in request.text else wrong}?"

    result, _ = translate(f"Where is parcel {number}?", script)
    assert (result.text, result.warnings) == (f"Wo ist Paket {right}?", ())


def test_a_number_that_the_model_never_writes_is_put_in_and_reported():
    result, _ = translate("Where is parcel 308 now?", lambda request: "Wo ist das Paket jetzt?")
    assert "308" in result.text
    assert [(notice.kind, '"308"' in notice.message) for notice in result.warnings] == [("placeholder", True)]


def test_a_draft_is_kept_if_the_numbers_stand_in_makes_the_model_loop():
    def script(request):
        return "Wo ist das Paket jetzt?" if "308" in request.text else "Wo ist das Paket das Paket das Paket das Paket?"

    result, _ = translate("Where is parcel 308 now?", script)
    assert result.text == "Wo ist das Paket jetzt?"
    assert [(notice.kind, '"308"' in notice.message) for notice in result.warnings] == [("omission", True)]


def test_the_numbers_of_a_copied_sentence_are_not_forbidden_with_its_words():
    source = "Has anyone signed for parcel 308 at the desk?"
    result, requests = translate(
        source, lambda one: "Hat jemand für Paket 308 unterschrieben?" if one.forbidden else source
    )
    assert (result.warnings, {"parcel", "308"} & requests[-1].forbidden) == ((), {"parcel"})


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        *((text, True) for text in ("# receipt was deleted", "# new message", "# item selected", "# day ago")),
        *((text, False) for text in ("# file types", "# file(s)", "a # day trial", "# people", "# left", "# of them")),
    ],
)
def test_english_shows_a_count_of_one_by_its_noun(text, is_one):
    assert language_of("en").counts_one(*text.split("#")) is is_one


def test_the_singular_of_a_plural_stays_singular(translator):
    sources = ["You have {{count}} receipt.", "You have {{count}} receipts.", "%d receipt was deleted."]
    assert [one.text for one in translator.translate(sources, Glossary({"receipt": "Beleg"}))] == [
        "Sie haben {{count}} Beleg.",
        "Sie haben {{count}} Belege.",
        "%d Beleg wurde gelöscht.",
    ]
