"""The page loses no work, in Chromium and in Firefox."""

from contextlib import ExitStack

import pytest
from support.browsers import ChromiumTab
from support.firefox import running_firefox
from support.serving import ScriptedCatalogue, Terms, entry, serving, wait_for

FIRST, SECOND = "[data-number='1'] textarea", "[data-number='2'] textarea"
LINES = "Open the folder.\nClose the report.\n"


class Restartable:
    def __init__(self, folder):
        self.catalogue, self._folder, self._port, self._running = ScriptedCatalogue(), folder, 0, ExitStack()
        self.stop = self._running.close

    def start(self):
        self.http = self._running.enter_context(serving(self.catalogue, self._folder, port=self._port))
        self._port = int(self.http.url.rpartition(":")[2])

    def review(self):
        """Gives the page's address for it."""
        self.path = self.http.review("a.txt", LINES)
        return f"{self.http.url}/#review={self.path.rpartition('/')[2]}"

    def result(self):
        return self.http.get(f"{self.path}/result").text


@pytest.fixture
def site(tmp_path):
    site = Restartable(tmp_path)
    site.start()
    yield site
    site.catalogue.gate.set()
    site.stop()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with running_firefox(tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, site):
    if request.param == "firefox":
        with request.getfixturevalue("firefox").tab() as tab:
            yield tab
    else:
        with request.getfixturevalue("browser").new_context() as context:
            yield ChromiumTab(context.new_page())


def upload(tab, site, folder):
    (path := folder / "a.txt").write_text(LINES)
    tab.go(site.http.url)
    tab.wait("#from", "en")
    tab.upload("#document-file", path)


def test_a_document_outlasts_a_reload_and_a_failed_request(tab, site, tmp_path, monkeypatch):
    site.catalogue.gate.clear()
    upload(tab, site, tmp_path)
    tab.wait("#jobs", "0% translated")
    tab.reload()
    tab.wait("#jobs", "0% translated")
    with monkeypatch.context() as patch:
        patch.setattr(site.http.service.jobs, "job", None)
        tab.wait("#jobs", "Trying again")
    site.catalogue.gate.set()
    tab.wait("#jobs", "English → German · 0 of 2 segments confirmed · kept until")


def test_two_tabs_keep_both_texts_of_a_segment(tab, site):
    tabs, url = [tab, tab.new_tab()], site.review()
    for one in tabs:
        one.go(url)
        one.wait(FIRST, "Ordner")
    site.stop()
    tabs[0].type(FIRST, "Eins")
    tabs[1].type(FIRST, "Zwei")
    tabs[1].type(SECOND, "Drei")
    site.start()
    for one in tabs:
        one.wait(SECOND, "Drei")
        one.wait("#notes-1", "Written meanwhile")
        one.wait("#review-saved", "All saved")
    [first, _] = site.http.get(f"{site.path}/segments").json()["segments"]
    assert {"Eins", "Zwei"} <= {first["text"], *first["rivals"]}


def test_blocked_storage_loses_nothing_to_a_reload(tab, site, tmp_path):
    tab.block_storage()
    upload(tab, site, tmp_path)
    assert tab.run("try { localStorage.length } catch (error) { return error.name }") == "SecurityError"
    tab.type("#source", "Open the file.")
    tab.wait("#jobs", "confirmed")
    tab.reload()
    tab.wait("#target", "Öffne den Datei.")
    tab.wait("#jobs", "confirmed")
    tab.click("#jobs a")
    tab.wait(FIRST, "Ordner")
    tab.type(FIRST, "Meins\n")
    tab.wait("#review-count", "1 of 2 confirmed")
    tab.wait("#review-saved", "All saved")
    tab.reload()
    tab.wait(FIRST, "Meins")
    tab.click("#review-back")
    tab.wait("#jobs", "1 of 2 segments confirmed")
    assert tab.text("#source") == "Open the file."


def test_an_edit_made_while_the_server_is_away_outlasts_its_tab(tab, site):
    tab.go(site.review())
    tab.wait(FIRST, "Ordner")
    site.stop()
    tab.type(FIRST, "Meins")
    tab.wait("#away", "can’t be reached")
    tab.wait("#review-saved", "1 edit not yet saved")
    tab.go("about:blank")
    site.start()
    tab.new_tab().go(site.http.url)
    wait_for(lambda: site.result() == "Meins\nSchließe den Bericht.\n")


def test_the_text_goes_on_after_a_restart(tab, site):
    tab.go(site.http.url)
    tab.type("#source", "Open the folder.")
    tab.wait("#target", "Öffne den Ordner.")
    site.stop()
    tab.type("#source", "Close the report.")
    tab.wait("#state", "Waiting for the server")
    assert not tab.text("#target") and tab.text("#away")
    site.start()
    tab.wait("#target", "Schließe den Bericht.")
    assert not tab.text("#away")


def test_entries_typed_in_two_tabs_while_the_server_is_away_are_both_saved(tab, site):
    terms, tabs = Terms(site.http, entry("file", "Akte")), [tab, tab.new_tab()]
    for one in tabs:
        one.go(site.http.url)
        one.wait("#entries", "Akte")
    site.stop()
    for one, (source, target) in zip(tabs, [("folder", "Mappe"), ("report", "Rapport")], strict=True):
        one.type(".entry-form label:nth-child(1) input", source)
        one.type(".entry-form label:nth-child(2) input", f"{target}\n")
    site.start()
    for one in tabs:
        one.wait("#glossary-status", "Added")
    expected = [entry("file", "Akte"), entry("folder", "Mappe"), entry("report", "Rapport")]
    assert Terms(site.http, id=terms.id).entries() == expected
