"""How terms and the way of address get into a draft, on a scripted back end."""

import pytest
from support.scripted import ScriptedBackend

from termweave import Entry, Glossary, InputError, Translator
from termweave.backends.protocol import Capability
from termweave.languages import Language
from termweave.languages.grammar import Address, Fitting, Formality
from termweave.translation.checking import check


def translate(source, script, terms=(), capabilities=Capability.ALIGN, score=None, target=None, **options):
    backend = ScriptedBackend(script if callable(script) else lambda request: script, capabilities)
    backend.score, backend.target = score, target or backend.target
    [result] = Translator(backend).translate([source], Glossary(terms), **options)
    return result, [notice.kind for notice in result.warnings], backend.requests


def test_a_term_replaces_the_models_word_without_a_second_draft():
    result, warnings, requests = translate("We need the plan.", "Wir brauchen den Plan.", {"plan": "Zeichnung"})
    assert (result.text, warnings, len(requests)) == ("Wir brauchen die Zeichnung.", [], 1)
    assert result.text[slice(*result.terms[0].target_span)] == "Zeichnung"


@pytest.mark.parametrize("draft", ["Wir brauchen den Plan.", "Wir brauchen den Filter."])
def test_the_glossarys_gender_wins(draft):
    result, warnings, _ = translate("We need the plan.", draft, [Entry("plan", ("Filter",), gender="neuter")])
    assert (result.text, warnings) == ("Wir brauchen das Filter.", [])


def test_an_unknown_gender_is_refused():
    with pytest.raises(InputError, match="masculine"):
        Entry("plan", ("Filter",), gender="der")


def test_a_form_that_is_not_confirmed_is_reported():
    result, warnings, _ = translate("We need the plan.", "Wir brauchen den Plan.", {"plan": "Gral"})
    assert (warnings, result.terms[0].status) == (["term-form"], "placed")


def test_the_model_is_asked_for_a_gender():
    def score(source, target):
        return -5.0 * (target.endswith("Gral") and not target.startswith(("Das", "Dieses", "Jedes", "Ein neues")))

    capabilities = Capability.ALIGN | Capability.SCORE
    result, warnings, _ = translate(
        "We need the plan.", "Wir brauchen den Plan.", {"plan": "Gral"}, capabilities, score
    )
    assert (result.text, warnings) == ("Wir brauchen das Gral.", [])


@pytest.mark.parametrize(
    ("source", "draft", "terms", "statuses"),
    [
        ("Please book a room.", "Buchen Sie ein Zimmer.", {"book": "Band"}, []),
        ("The update is ready.", "Das Update ist fertig.", {"update": "auffrischen"}, []),
        ("Mark that it rains.", "Merken Sie sich Regen.", {"mark": "Markierung"}, ["doubtful"]),
    ],
)
def test_an_entry_applies_only_to_its_own_part_of_speech(source, draft, terms, statuses):
    result, warnings, _ = translate(source, draft, terms)
    assert (result.text, warnings, [term.status for term in result.terms]) == (draft, [], statuses)


@pytest.mark.parametrize("source", ["Two people walk home.", "A man and his dog walk home."])
def test_a_verb_after_its_subject_is_no_noun(source):
    assert [match.entry.source for match in Glossary({"walk": "wandern"}).match(source, "en", "de")] == ["walk"]


def test_a_verb_applies_to_the_name_of_a_button():
    result, warnings, _ = translate("Then choose Accept.", "Dann wähle Akzeptieren.", {"accept": "annehmen"})
    assert (result.text, warnings, result.terms[0].status) == ("Dann wähle Annehmen.", [], "placed")


def test_a_forbidden_noun_is_a_breach_where_the_source_could_be_a_verb():
    glossary = Glossary([Entry("order", ("Auftrag",), ("Bestellung",), part_of_speech="noun")])
    statuses = [
        [term.status for term in check("Order", text, glossary, ("en", "de")).terms]
        for text in ("Bestellung", "Bestellen")
    ]
    assert statuses == [["doubtful", "forbidden"], ["doubtful"]]


@pytest.mark.parametrize("method", ["auto", "off"])
def test_a_term_that_opens_a_sentence_gets_its_capital(method):
    backend = ScriptedBackend(lambda request: "erreur du serveur", pair=("en", "fr"))
    [result] = Translator(backend).translate(["Server error"], Glossary({"error": "erreur"}), terms=method)
    assert result.text == "Erreur du serveur"


@pytest.mark.parametrize(
    ("source", "answer", "target", "expected"),
    [
        ("Install the Cloud Storage Manager", "Den cloud storage Manager einrichten", "de", "Cloud Storage Manager"),
        ("Open the USB Device Wizard", "Ouvrir le USB device wizard", "fr", "le USB Device Wizard"),
        ("Enable the Plugin", "Activer le plugin", "fr", "le plugin"),
        ("Show Image Dimensions", "Afficher les dimensions image", "fr", "les dimensions image"),
    ],
)
def test_a_name_that_is_copied_from_a_title_gets_its_capitals_back(source, answer, target, expected):
    [result] = Translator(ScriptedBackend(lambda request: answer, pair=("en", target))).translate([source])
    assert expected in result.text


def test_a_placeholder_is_never_edited():
    result, _, _ = translate("We need %s plans.", "Wir brauchen X1 Pläne.", {"plan": "Zeichnung"})
    assert result.text == "Wir brauchen %s Zeichnungen."


class Resuming(Language):
    def fit(self, slot):
        return [Fitting((slot.span, slot.term), resume=True)]

    def addresses(self, text):
        return [Address((0, 2), Formality.LESS)]


@pytest.mark.parametrize(
    ("rest", "expected", "kinds"),
    [(" es buena.", "casa es buena.", []), (" hogar es muy muy bueno.", "casa es bueno.", ["term-form"])],
)
def test_the_model_finishes_what_must_agree(rest, expected, kinds):
    def script(request):
        return request.prefix + rest if request.prefix else "hogar es bueno."

    capabilities = Capability.ALIGN | Capability.PREFIX
    result, warnings, _ = translate("home is good.", script, {"home": "casa"}, capabilities, target=Resuming("und"))
    assert (result.text, warnings) == (expected, kinds)


def test_a_missing_extra_is_named():
    target = Language("xx")
    target.lacking = "nouns are not declined"
    with pytest.warns(UserWarning, match="nouns are not declined without termweave's extra 'languages'"):
        translate("We need the plan.", "Plan.", {"plan": "Plan"}, target=target)


def test_formality_changes_only_what_addresses_the_reader():
    assert translate("Load your battery.", "Lade deinen Akku.", formality="more")[0].text == "Laden Sie Ihren Akku."
    assert translate("You need it.", "Sie brauchen es.", formality="less")[0].text == "Du brauchst es."
    assert translate("They need it.", "Sie brauchen es.", formality="less")[0].text == "Sie brauchen es."
    assert translate("Loading the battery.", "Lade den Akku.", formality="more")[0].text == "Lade den Akku."
    with pytest.raises(InputError, match="more or less"):
        translate("You need it.", "Sie brauchen es.", formality="polite")


def test_an_address_that_cannot_be_changed_is_reported():
    with pytest.warns(UserWarning, match="left to the model"):
        assert translate("You go.", "Tu vas.", target=Resuming("und"), formality="more")[1] == ["formality"]
