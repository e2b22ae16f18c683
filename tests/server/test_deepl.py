"""Through DeepL's own client, and as Weblate asks."""

import html
import io
from contextlib import closing

import deepl
import pytest
from deepl.api_data import MultilingualGlossaryDictionaryEntries as Dictionary
from support.office import workbook
from support.serving import KEY, PAIR, numbered_lines

SENTENCE = "Open the folder."


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setattr(deepl.http_client, "max_network_retries", 0)
    monkeypatch.setattr(deepl.http_client, "min_connection_timeout", 120)
    with closing(deepl.DeepLClient(KEY, server_url=server.url)) as client:
        yield client


def test_texts_come_back_in_order_and_are_counted(client):
    before = client.get_usage()
    results = client.translate_text(["The house is old.", "", "The dog sleeps."], target_lang="DE")
    assert "Haus" in results[0].text and results[1].text == "" and "Hund" in results[2].text
    assert [(one.detected_source_lang, one.billed_characters) for one in results] == [("EN", 17), ("EN", 0), ("EN", 15)]
    assert client.get_usage().character.count == before.character.count + 32
    assert not before.any_limit_reached


def test_a_wrong_key_is_an_authorisation_error(server):
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=server.url).get_usage()


def test_languages(client):
    assert [one.code for one in client.get_source_languages()] == ["EN"]
    assert [(one.code, one.name) for one in client.get_target_languages()][:2] == [("DE", "German"), ("FR", "French")]
    assert ("EN", "RO") in [
        (one.source_lang.upper(), one.target_lang.upper()) for one in client.get_glossary_languages()
    ]


def test_formality_for_texts_and_documents(client, server, plain_romanian):
    asked = ("more", "prefer_more", "less", "prefer_less")
    texts = [client.translate_text("You can close your window.", **PAIR, formality=one).text for one in asked]
    assert [("Sie" in text, "dein" in text) for text in texts] == [(True, False)] * 2 + [(False, True)] * 2
    output = io.BytesIO()
    client.translate_document(b"You can close your window.", output, **PAIR, filename="a.txt", formality="less")
    assert output.getvalue().decode() == texts[2]

    supported = {one.code: one.supports_formality for one in client.get_target_languages()}
    features = {one["lang"].upper(): "formality" in one["features"] for one in server.get("/v3/languages").json()}
    assert (supported["DE"], supported["RO"]) == (features["DE"], features["RO"]) == (True, False)
    assert client.translate_text("The house", target_lang="RO", formality="prefer_less").text.startswith("Casa")


def test_the_servers_glossary_has_a_column_for_each_pair(client):
    assert "Leitstand" in client.translate_text("Open the dashboard.", target_lang="de-AT").text
    assert "pupitre" in client.translate_text("Open the dashboard.", target_lang="FR").text


def test_text_in_the_target_language_is_left_and_another_language_is_refused(client):
    german = "Das ist ein Haus, und es ist sehr schön."
    left, translated = client.translate_text([german, "The house is very old."], target_lang="DE")
    assert (left.text, left.detected_source_lang, translated.detected_source_lang) == (german, "DE", "EN")
    with pytest.raises(deepl.DeepLException, match="seems to be in German"):
        client.translate_text(german, target_lang="FR")


def test_html_keeps_its_tags_entities_and_untranslated_parts(client):
    text = '<p>The <b>house</b> &amp; the garden</p><p translate="no">The dog</p>'
    result = client.translate_text(text, **PAIR, tag_handling="html").text
    assert "<b>Haus</b> &amp;" in result and result.endswith('</p><p translate="no">The dog</p>')


def test_line_breaks_split_sentences_unless_asked_not_to(client):
    assert client.translate_text("The house\nis old.", **PAIR).text.count("\n") == 1
    assert client.translate_text("The house\nis old.", **PAIR, split_sentences="nonewlines").text == "Das Haus ist alt."


def test_a_long_text_keeps_its_lines(client):
    text = "\r\n\r\n".join(["The house is old."] * 120)
    assert client.translate_text(text, **PAIR).text == "\r\n\r\n".join(["Das Haus ist alt."] * 120)


def test_a_v2_glossary_from_creation_to_deletion(client):
    entries = {"folder": "Mappe", "dashboard": "Cockpit", '5" disk': '5"-Diskette'}
    glossary = client.create_glossary("Büro", "EN", "DE", entries)
    assert (glossary.name, glossary.entry_count, glossary.ready) == ("Büro", 3, True)
    assert client.get_glossary_entries(glossary) == entries
    assert glossary.glossary_id in [one.glossary_id for one in client.list_glossaries()]
    text = client.translate_text_with_glossary("The dashboard shows the folder.", glossary).text
    assert "Mappe" in text and "Cockpit" in text
    client.delete_glossary(glossary)
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary(glossary.glossary_id)


def test_a_v3_glossary_is_edited_and_translations_follow(client):
    glossary = client.create_multilingual_glossary("office", [Dictionary("en", "de", {"folder": "Mappe"})])
    assert "Mappe" in client.translate_text(SENTENCE, **PAIR, glossary=glossary).text

    def entries(target):
        [dictionary] = client.get_multilingual_glossary_entries(glossary, "en", target).dictionaries
        return deepl.convert_tsv_to_dict(dictionary.entries)

    client.update_multilingual_glossary_dictionary(glossary, Dictionary("en", "de", {"tray": "Fach"}))
    assert entries("de") == {"folder": "Mappe", "tray": "Fach"}
    client.replace_multilingual_glossary_dictionary(glossary, Dictionary("en", "de", {"folder": "Akte"}))
    client.replace_multilingual_glossary_dictionary(glossary, Dictionary("en", "fr", {"folder": "classeur"}))
    assert (entries("de"), entries("fr")) == ({"folder": "Akte"}, {"folder": "classeur"})
    assert "Akte" in client.translate_text(SENTENCE, **PAIR, glossary=glossary).text
    assert client.update_multilingual_glossary_name(glossary, "archive").name == "archive"
    assert glossary.glossary_id not in [one.glossary_id for one in client.list_glossaries()]

    client.delete_multilingual_glossary_dictionary(glossary, source_lang="en", target_lang="de")
    with pytest.raises(deepl.DeepLException, match="no dictionary from en to de"):
        client.translate_text(SENTENCE, **PAIR, glossary=glossary.glossary_id)
    client.delete_multilingual_glossary(glossary)
    assert glossary.glossary_id not in [one.glossary_id for one in client.list_multilingual_glossaries()]


def test_the_first_of_several_glossaries_wins(server):
    ids = [server.create_glossary("folder\tAkte"), server.create_glossary("folder\tMappe\nbox\tKiste")]
    text = server.translate("The folder is in the box.", glossary_ids=ids)
    assert "Akte" in text and "Kiste" in text


def test_csv_entries_may_be_quoted_and_name_their_languages(client):
    rows = '\ufeff"save, quit",Ende\r\n\r\nfolder,Mappe,EN,DE\r\nfolder,classeur,en,fr\r\n'
    glossary = client.create_glossary_from_csv("sheet", "en", "de", rows)
    assert client.get_glossary_entries(glossary) == {"save, quit": "Ende", "folder": "Mappe"}


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("a\tb\nfolder", "line 2: must be a source term, one tab"),
        ("a\tb\na\tc", "line 2: gives another target"),
        ("a\x01b\tc", "control character"),
        ("a\t" + "ü" * 600, "past the limit"),
        ("\n", "has no entry"),
    ],
)
def test_bad_entries_are_refused(server, entries, cause):
    response = server.post("/v2/glossaries", data={"name": "bad", "entries": entries, **PAIR})
    assert response.status_code == 400 and cause in response.json()["message"]


def test_a_document_is_translated_and_handed_over_once(client, server):
    output, glossary = io.BytesIO(), server.create_glossary("folder\tMappe")
    handle = client.translate_document_upload(
        b"# The house\n\nOpen the `a` folder.\n", filename="a.md", **PAIR, glossary=glossary
    )
    assert client.translate_document_wait_until_done(handle).billed_characters > 20
    with pytest.raises(deepl.DeepLException, match="Not found"):
        client.translate_document_download(deepl.DocumentHandle(handle.document_id, "guess"), output)
    client.translate_document_download(handle, output)
    text = output.getvalue().decode()
    assert text.startswith("# Das Haus\n\n") and "`a`" in text and "mappe" in text.lower()
    with pytest.raises(deepl.DeepLException, match="Not found"):
        client.translate_document_download(handle, output)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("en.yml", b"en:\n  a: The house\n"),
        ("a.xcstrings", b'{"sourceLanguage": "en", "strings": {"The house": {}}}'),
        ("a.xlsx", workbook("<t>The house</t>")),
    ],
    ids=["yaml", "xcstrings", "xlsx"],
)
def test_platforms_and_office_files_are_translated(client, name, data):
    handle = client.translate_document_upload(data, filename=name, target_lang="de", source_lang="en")
    client.translate_document_wait_until_done(handle)
    client.translate_document_download(handle, output := io.BytesIO())
    assert b"Das Haus" in output.getvalue()  # the workbook's archive is not compressed


def test_an_unfinished_document_is_not_ready(client, server):
    handle = client.translate_document_upload("\n".join(numbered_lines(2000)), filename="a.txt", **PAIR)
    with pytest.raises(deepl.DocumentNotReadyException):
        client.translate_document_download(handle, io.BytesIO())
    assert server.delete(f"/api/v1/documents/{handle.document_key}").status_code == 204


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.pdf", {}, "a.pdf: is not of a known format"),
        ("../../a.json", {}, "message: a.json"),
        ("a.txt", {"output_format": "docx"}, "not converted"),
        ("a.txt", {"glossary": "none"}, "no glossary"),
    ],
)
def test_a_document_that_must_fail_is_refused_at_once(client, name, options, cause):
    with pytest.raises(deepl.DeepLException, match=cause):
        client.translate_document_upload(b"The house", filename=name, **PAIR, **options)


def test_forms_repeat_texts_and_may_carry_the_key(server):
    fields = {"text": ["The house", "<k>The dog</k> <m>The cat</m>"], "target_lang": "de", "source_lang": ""}
    fields |= {"tag_handling": "xml", "ignore_tags": "k,m", "split_sentences": "0", "auth_key": KEY}
    answer = server.post("/v2/translate", data=fields, headers={"Authorization": None}).json()
    assert [one["text"] for one in answer["translations"]] == ["Das Haus", "<k>The dog</k> <m>The cat</m>"]


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"target_lang": "JA"}, 400, "doesn't translate en to ja; it serves en-de, en-fr, en-ro"),
        ({"target_lang": "../model"}, 400, "unknown language"),
        ({"text": []}, 400, "text:"),
        ({"formality": "more", "target_lang": "RO"}, 400, "formality: is not supported for Romanian"),
        ({"glossary_id": "x", "source_lang": None}, 400, "needs source_lang"),
        ({"glossary_id": "x"}, 404, "no glossary"),
        ({"text": ["a <b>"], "tag_handling": "xml"}, 400, "not well-formed"),
        ({"text": ["\ud800"]}, 400, "not JSON"),
        ({"text": ["a " * 70_000]}, 413, "131,072 bytes"),
    ],
)
def test_refusals(server, plain_romanian, fields, status, cause):
    response = server.post("/v2/translate", json={"text": ["a"], **PAIR, **fields})
    assert response.status_code == status and cause in response.json()["message"]


def test_weblates_requests(server):
    for resource in ("translate_text", "glossary"):
        languages = {one["lang"]: one for one in server.get(f"/v3/languages?resource={resource}").json()}
        assert languages["en"]["usable_as_source"] and languages["de"]["usable_as_target"]
        assert not languages["de"]["usable_as_source"]
    assert server.get("/v3/languages?resource=write").json() == []
    options = {"tag_handling": "xml", "ignore_tags": ["x"], "formality": "default", "context": "A menu"}
    assert server.translate("test", **options).lower() == "test"

    dictionary = {**PAIR, "entries": "folder\tAkte\r\n", "entries_format": "tsv"}
    server.post("/v3/glossaries", json={"name": "weblate:1:EN:DE:a", "dictionaries": [dictionary]})
    [id] = [one["glossary_id"] for one in server.get("/v3/glossaries").json()["glossaries"] if "weblate" in one["name"]]
    assert server.put(f"/v3/glossaries/{id}/dictionaries", json=dictionary | {"entries": "folder\tMappe"}).ok
    assert server.patch(f"/v3/glossaries/{id}", json={"name": "weblate:1:EN:DE:b"}).json()["dictionaries"]

    text = server.translate('Move <x id="5"></x> to the folder &quot;R&amp;D&quot;.', glossary_id=id, **options)
    assert text.count('<x id="5"></x>') == 1 and "Mappe" in text and "R&amp;D" in text and "R&D" in html.unescape(text)
    assert server.delete(f"/v3/glossaries/{id}").status_code == 204
