"""German to French through English, with a scripted first model."""

from concurrent.futures import Future

import pytest
from support.scripted import ScriptedBackend, linked

from termweave import Glossary, Translator
from termweave.backends.protocol import Capability
from termweave.translation.pivot import Pivot

FRENCH = {"Open": "Ouvrez", "the": "le", "folder": "dossier", "of": "de", "now": "maintenant"}


def to_english(script, capabilities=Capability.ALIGN):
    return ScriptedBackend(script, capabilities, ("de", "en"))


def words_in(dictionary):
    return lambda request: " ".join(dictionary.get(word, word) for word in request.text.split())


def through(first, second=None):
    return Translator(Pivot(first, second or ScriptedBackend(words_in(FRENCH), Capability.ALIGN, ("en", "fr"))))


@pytest.fixture(scope="module")
def french(translator):
    return translator.with_pair("en", "fr")._backend


@pytest.mark.parametrize(
    ("german", "english", "links", "entry", "expected"),
    [
        (
            "Die neuen Ordner sind leer.",
            "The new folders are empty.",
            range(6),
            ("Ordner", "chemise"),
            "Les nouvelles chemises sont vides.",
        ),
        (
            "Die neuen Ordner sind leer.",
            "The new Folders are empty.",
            range(6),
            ("Ordner", "chemise"),
            "Les nouvelles chemises sont vides.",
        ),
        (
            "Die Datei wurde heruntergeladen.",
            "The file has been downloaded.",
            [0, 1, 2, 2, 3, 4],
            ("herunterladen", "récupérer"),
            "Le fichier a été récupéré.",
        ),
    ],
)
def test_a_term_takes_the_form_that_the_last_language_needs(french, german, english, links, entry, expected):
    first = to_english(lambda request: linked(request.text, english, links))
    [result] = through(first, french).translate([german], Glossary([entry]))
    assert (result.text, result.warnings) == (expected, ())
    [term] = result.terms
    assert german[slice(*term.source_span)].startswith(entry[0][:6])
    assert expected[slice(*term.target_span)].startswith(entry[1][:6])
    assert [request.text for request in first.requests] == [german]


def test_placeholders_tags_and_links_follow_their_words_through_both_models():
    first = to_english(lambda request: linked(request.text, "Open the folder of X1 now", [0, 2, 3, 4, 5, 1]))
    [result] = through(first).translate(["Öffne <i>jetzt</i> den <b>Ordner</b> von {name}"])
    assert result.text == "Ouvrez le <b>dossier</b> de {name} <i>maintenant</i>"
    assert result.alignment == ((0, 0), (1, 5), (2, 1), (3, 2), (4, 3), (5, 4))


def test_a_term_that_attention_does_not_show_and_a_name_are_hidden_from_the_first_model():
    first = to_english(words_in({"Öffne": "Open", "den": "the", "Ordner": "folder", "von": "of"}), Capability.NONE)
    glossary = Glossary({"Ordner": "classeur", "Blaue Wolke": "Blaue Wolke"})
    [result] = through(first).translate(["Öffne den Ordner von Blaue Wolke"], glossary)
    assert first.requests[-1].text == "Öffne den X1 von X2"
    assert result.text == "Ouvrez le classeur de Blaue Wolke"
    assert [term.status for term in result.terms] == ["placed", "placed"]


@pytest.mark.parametrize("loser", [0, 1])
def test_a_placeholder_that_either_model_loses_is_put_back_and_reported(loser):
    scripts = [words_in({"Öffne": "Open", "jetzt": "now"}), words_in(FRENCH)]
    scripts[loser] = lambda request: ("Open now", "Ouvrez maintenant")[loser]
    second = ScriptedBackend(scripts[1], Capability.ALIGN, ("en", "fr"))
    [result] = through(to_english(scripts[0]), second).translate(["Öffne {name} jetzt"])
    assert result.text.count("{name}") == 1
    assert [(notice.kind, '"{name}"' in notice.message) for notice in result.warnings] == [("placeholder", True)]


def test_given_translations_are_aligned_through_the_first_models_own(french):
    first = to_english(lambda request: linked(request.text, "I have seen the house", [0, 1, 4, 2, 3]))
    [found] = through(first, french).align(["Ich habe das Haus gesehen"], ["Nous avons vu la maison"])
    assert {(4, 2), (3, 4)} <= set(found.links)


def test_an_error_or_a_cancellation_reaches_across_both_steps():
    steps = [Future() for _ in range(4)]
    first, second = to_english(None), to_english(None)
    first.submitter = second.submitter = lambda beam, waiting=iter(steps): lambda work: next(waiting)  # noqa: B008
    submit = Pivot(first, second).submitter(1)
    failing = submit(None)
    steps[0].set_result(None)
    steps[1].set_exception(ZeroDivisionError())
    assert isinstance(failing.exception(), ZeroDivisionError)
    dropped = submit(None)
    steps[2].set_result(None)
    assert dropped.cancel()
    assert steps[3].cancelled()
