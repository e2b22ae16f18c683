import pytest
from support.projects import Folder

from termweave.projects import sync


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty project as the working folder. The command line gets its translator too."""
    monkeypatch.chdir(tmp_path)
    folder = Folder(tmp_path)
    monkeypatch.setattr(sync.Models, "__call__", lambda self, *model: folder.translator)
    return folder


@pytest.fixture
def app(folder):
    """A JSON file, translated and in step."""
    folder.configure("en.json", "{lang}.json")
    folder["en.json"] = {"open": "Open the folder", "greeting": "Hello {name}", "quit": "Quit now"}
    folder.settle()
    return folder
