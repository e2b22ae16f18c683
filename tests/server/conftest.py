import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.browsers import program, watched_page
from support.serving import KEY, MODEL, ScriptedCatalogue, serving

from termweave.server.catalogue import Catalogue


@pytest.fixture(scope="session")
def catalogue():
    """English to German, French and Romanian."""
    return Catalogue([MODEL])


@pytest.fixture(scope="module")
def server(catalogue, tmp_path_factory):
    """It needs a key, which this client sends, and has a glossary of its own."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "house.csv").write_text("en,de,fr\ndashboard,Leitstand,pupitre\n")
    with serving(catalogue, folder, [str(folder / "house.csv")], KEY) as http:
        yield http


@pytest.fixture
def open_server(catalogue, tmp_path):
    with serving(catalogue, tmp_path) as http:
        yield http


@pytest.fixture
def scripted_server(tmp_path):
    with serving(ScriptedCatalogue(), tmp_path) as http:
        yield http


@pytest.fixture(scope="module")  # while Playwright runs, no other test can start an event loop
def playwright():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    # The shell, and doing without an emulated graphics card, each save processor time.
    path = shutil.which("chromium-headless-shell") or program("chromium")
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser, open_server):
    """The page of `open_server`, in Chromium."""
    with watched_page(browser, open_server.url) as page:
        yield page
