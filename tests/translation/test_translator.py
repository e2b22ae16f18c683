"""The pipeline on a real model."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from termweave import Entry, Glossary, InputError, ModelError, TermStatus, Translator

NEWS = [
    "The bridge will stay closed until the end of March.",
    "Nobody expected so much snow.",
    "After a long debate, the council agreed to build two new schools and a library.",
    "Prices rose again.",
    "She said that the results would be published next week, but gave no details.",
]


def one(translator, text, entries=None, **options):
    [result] = translator.translate([text], Glossary(entries or {}), **options)
    return result


def test_a_term_takes_the_place_of_the_models_own_word(translator):
    assert "Ordner" in one(translator, "Open the folder.").text
    result = one(translator, "Open the folder.", {"folder": "Mappe"})
    assert result.text == "Öffnen Sie die Mappe."
    [term] = result.terms
    assert (term.status, result.source[slice(*term.source_span)], result.text[slice(*term.target_span)]) == (
        TermStatus.PLACED,
        "folder",
        "Mappe",
    )
    assert (2, 3) in result.alignment
    assert not result.warnings


@pytest.mark.parametrize("method", ["auto", "grid", "dynamic", "switch+dynamic"])
def test_each_occurrence_gets_its_term_even_with_letters_that_the_vocabulary_lacks(translator, method):
    text = one(
        translator, "Compare the old overview with the new overview.", {"overview": "Änderungsliste"}, terms=method
    ).text
    assert text.count("Änderungsliste") == 2


def test_with_terms_off_a_missed_term_is_still_reported(translator):
    result = one(translator, "Open the folder.", {"folder": "Mappe"}, terms="off")
    assert ("Ordner" in result.text, result.terms[0].status) == (True, TermStatus.MISSING)


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("The company owns three depots.", {"depot": "Lagerhaus"}, "drei Lagerhäuser"),
        ("Please call the trainee.", {"trainee": "Praktikant"}, "den Praktikanten"),
        ("Sign it with a secret code.", {"secret code": "geheimes Kennwort"}, "einem geheimen Kennwort"),
        ("Each account has its own name.", {"account": "Buchung"}, "Jede Buchung"),
        ("Each guest has a key.", {"guest": "Klient"}, "Jeder Klient "),
        ("Open the folder.", {"folder": "Akte"}, "die Akte."),
        ("You will find it in the settings.", {"settings": "Vorgaben"}, "in den Vorgaben"),
        ("This is the name of the building.", {"building": "Lagerhaus"}, "des Lagerhauses"),
    ],
)
def test_terms_take_the_form_that_the_sentence_needs(translator, text, terms, expected):
    assert expected in one(translator, text, terms).text


def test_french_inflects_too(translator):
    french = translator.with_pair("en", "fr")
    assert "tableaux de bord" in one(french, "The lists are stored on the server.", {"list": "tableau de bord"}).text
    assert "Noël" in one(french, "We meet at Christmas.").text


def test_exact_forbidden_and_untranslated_entries(translator):
    assert "Lagerhaus" in one(translator, "We own three depots.", [Entry("depot", ("Lagerhaus",), exact=True)]).text
    assert "Ordner" not in one(translator, "Open the folder.", [Entry("folder", (), ("Ordner",))]).text
    assert "Happy Morning" in one(translator, "Have you tried Happy Morning?", {"Happy Morning": "Happy Morning"}).text


@pytest.mark.parametrize(
    "kept", ["%1$S", "{ $name }", "https://example.org/a_b?c=1", "Łukasz Żółw", "東京", "🧑‍🚀", "Acme™", "2.10.x"]
)
def test_what_must_survive(translator, kept):
    result = one(translator, f"We have sent {kept} to the office.")
    assert (result.text.count(kept), "Büro" in result.text, result.warnings) == (1, True, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I have <b>bought</b> a <i>red car</i>.", ["<b>gekauft</b>", "<i>rotes Auto</i>"]),
        ("<b>Read the <i>book</i>. Then sleep.</b> Good night.", ["<b>Lesen", "<i>Buch</i>", ".</b> Gute Nacht"]),
        ("The <b>dog </b>is here.", ["Der <b>Hund </b>ist"]),
    ],
)
def test_tags_follow_their_words(translator, text, expected):
    translation = one(translator, text).text
    assert [part for part in expected if part not in translation] == []


@pytest.mark.parametrize("text", ["", "  ", "42", "?!", "%s: %d", "<br>", "1. 🎉"])
def test_lines_without_words_come_back_unchanged(translator, text):
    assert one(translator, text).text == text


@pytest.mark.parametrize("text", ["<no cookie selected>", "<No printer was found>"])
def test_brackets_that_the_vocabulary_lacks_stay_tight(translator, text):
    translation = translator.translate([text])[0].text
    assert translation != text
    assert re.fullmatch(r"<\w.*\w>", translation)


def test_a_recited_hotel_review_is_translated_again_or_reported(translator):
    """For each of these, t5-small's first draft praises the breakfast."""
    shower, parking, staff = translator.translate(
        ["The shower was cold.", "Parking was expensive.", "The staff were rude and the room was dirty."]
    )
    assert (shower.text, shower.warnings) == ("Die Dusche war kalt.", ())
    assert "teuer" in parking.text
    assert "schmutzig" in staff.text or "invention" in [notice.kind for notice in staff.warnings]


def test_capitals_access_keys_and_line_breaks(translator):
    assert "TÜR" in one(translator, "PLEASE CLOSE THE DOOR").text
    assert re.fullmatch(r"[^_]*_[^_]*", label := one(translator, "_Close the window").text)
    assert "Fenster" in label.replace("_", "")
    assert one(translator, "  Good morning.\n\nGood night.\t").text == "  Guten Morgen.\n\nGute Nacht.\t"


def test_nothing_of_a_long_sentence_is_lost(translator):
    numbers = range(310, 550, 10)
    text = one(translator, ", ".join(f"then the worker carries box {number} to the truck" for number in numbers)).text
    assert re.findall(r"\d+", text) == [str(number) for number in numbers]


def test_n_best_lists(translator):
    result = one(translator, NEWS[0], n_best=3)
    ranked = [result, *result.alternatives]
    assert len({found.text for found in ranked}) == 3
    assert [found.score for found in ranked] == sorted((found.score for found in ranked), reverse=True)


def test_a_translation_depends_on_neither_batch_mates_nor_threads(translator):
    single = Translator.load("google-t5/t5-small", source="en", target="de", threads=1)
    glossary = Glossary({"bridge": "Steg", "council": "Gremium"})
    alone = [single.translate([text], glossary)[0] for text in NEWS]
    assert translator.translate(NEWS, glossary) == alone
    with ThreadPoolExecutor(5) as pool:
        assert [found for [found] in pool.map(lambda text: translator.translate([text], glossary), NEWS)] == alone


def test_each_text_may_have_its_own_glossary(translator):
    results = translator.translate(
        ["Open the folder."] * 3, [Glossary({"folder": "Mappe"}), None, Glossary({"folder": "Akte"})]
    )
    assert [result.text.split()[-1] for result in results] == ["Mappe.", "Ordner.", "Akte."]


def test_the_attention_of_t5_is_read_in_its_second_layer_as_a_token_is_read(translator):
    """On gold links, that has half the error rate of the best layer at the step before."""
    assert translator._backend.calibration.alignment_layer == (1, 0)


def test_align_finds_crossing_links(translator):
    [found] = translator.align(["I have read the book"], ["Ich habe das Buch gelesen"])
    assert found.links == ((0, 0), (1, 1), (2, 4), (3, 2), (4, 3))


def test_an_ensemble_of_one_model_twice_translates_as_that_model():
    pair = {"source": "en", "target": "de", "shortcuts": False}
    alone, twice = (Translator.load(["google-t5/t5-small"] * count, **pair).translate(NEWS[:2]) for count in (1, 2))
    assert [result.text for result in twice] == [result.text for result in alone]


@pytest.mark.parametrize(
    ("texts", "options", "error", "cause"),
    [
        ("one string", {}, InputError, "list of texts"),
        ([None], {}, InputError, "must be a string"),
        (["a" * 100_001], {}, InputError, "limit of 100,000"),
        (["<b>" * 101 + "a" + "</b>" * 101], {}, InputError, "nested deeper"),
        (["a"], {"glossary": {"a": "b"}}, InputError, "Glossary"),
        (["a"], {"glossary": []}, InputError, "one for each"),
        (["a"], {"terms": "grid+dynamic"}, InputError, "unknown term method"),
        (["a"], {"terms": "vectors"}, ModelError, "hasn't learned"),
        (["a"], {"beam": 0}, InputError, "beam"),
    ],
)
def test_bad_requests(translator, texts, options, error, cause):
    with pytest.raises(error, match=cause):
        translator.translate(texts, **options)


@pytest.mark.parametrize(("target", "closing"), [("de", '", '), ("fr", " », ")])
def test_the_quick_output_layer_finds_the_targets_own_punctuation(translator, target, closing):
    quotations = ['"The train is late," the driver said.', '"We will win," she told the press.']
    for result in translator.with_pair("en", target).translate(quotations):
        assert closing in result.text
