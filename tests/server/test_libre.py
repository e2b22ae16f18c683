"""Through libretranslatepy, and as Weblate asks."""

from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI
from support.serving import KEY, Http

PAIR = {"source": "en", "target": "de"}


@pytest.fixture
def client(server):
    return LibreTranslateAPI(server.url, KEY)


def test_the_servers_glossary_applies(client):
    assert "Leitstand" in client.translate("Open the dashboard.", "en", "de")


def test_languages(client):
    assert client.languages()[:2] == [
        {"code": "en", "name": "English", "targets": ["de", "fr", "ro"]},
        {"code": "de", "name": "German", "targets": []},
    ]


@pytest.mark.parametrize(
    ("text", "language"), [("Hello world", "en"), ("Hallo Welt", "de"), ("Mañana iremos juntos a la playa.", "es")]
)
def test_detection(client, text, language):
    [found] = client.detect(text)
    assert found["language"] == language and 0 <= found["confidence"] <= 100


@pytest.mark.parametrize(("key", "status"), [(None, 400), ("wrong", 403)])
def test_keys(server, key, status):
    with pytest.raises(HTTPError) as refused:
        LibreTranslateAPI(server.url, key).translate("a", "en", "de")
    assert refused.value.code == status


def test_weblates_request(server):
    fields = {"q": ["Delete [X7X] files?", "The house"], "api_key": KEY, **PAIR}
    with Http(server.url) as http:
        [(name, [question, house])] = http.post("/translate", json=fields).json().items()
    assert (name, question.count("[X7X]"), house) == ("translatedText", 1, "Das Haus")


def test_alternatives_and_the_detected_language_take_the_shape_of_q(server):
    fields = {"source": "auto", "target": "DE", "alternatives": 2, "format": "html"}
    one = server.post("/translate", json=fields | {"q": "Please close the <b>window</b> now."}).json()
    assert one["detectedLanguage"]["language"] == "en"
    assert 1 <= len(one["alternatives"]) <= 2 and one["translatedText"] not in one["alternatives"]
    assert all("<b>" in text for text in one["alternatives"])
    listed = server.post("/translate", json=fields | {"q": ["Please close the <b>window</b> now."]}).json()
    assert listed == {name: [value] for name, value in one.items()}


def test_a_form_may_hold_utf8_without_escapes(server):
    answer = server.post("/translate", data="q=Zoë&source=de&target=de".encode()).json()
    assert answer == {"translatedText": "Zoë"}


def test_a_file_is_fetched_from_its_address_without_a_key(server):
    file = ("Über uns.html", "<p>Open the dashboard.</p>")
    address = server.post("/translate_file", data=PAIR, files={"file": file}).json()["translatedFileUrl"]
    assert address.startswith(f"{server.url}/download_file/") and address.endswith(".html")
    with Http(server.url) as http:
        response = http.get(address.removeprefix(server.url))
    assert "Leitstand" in response.text
    assert response.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%9Cber%20uns.html"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"q": ""}, "q: must not be empty"),
        ({"target": None}, "target: Field required"),
        ({"alternatives": 50}, "alternatives"),
        ({"q": "a " * 70_000}, "140,000 characters"),
        ({"q": "a " * 600_000}, "bytes"),
    ],
)
def test_refusals(server, fields, cause):
    response = server.post("/translate", json={"q": "a", **PAIR, **fields})
    assert response.status_code == 400 and cause in response.json()["error"]


def test_empty_options_and_libretranslates_own_codes(open_server):
    fields = {"q": "The house is old.", "source": "en", "target": "de", "format": "", "alternatives": "", "api_key": ""}
    assert open_server.post("/translate", json=fields).json() == {"translatedText": "Das Haus ist alt."}
    for code, meant in (("zt", "zh-Hant"), ("PB", "pt-BR")):
        assert f"en to {meant};" in open_server.post("/translate", json=fields | {"target": code}).json()["error"]


def test_the_settings_need_no_key(server):
    settings = server.get("/frontend/settings", headers={"Authorization": None}).json()
    assert settings["keyRequired"] and ".docx" in settings["supportedFilesFormat"]
    assert settings["language"]["target"] == {"code": "de", "name": "German"}
    assert "suggestions" in server.post("/suggest").json()["error"]
