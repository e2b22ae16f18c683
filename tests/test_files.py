import subprocess
import sys

import pytest
from platformdirs.macos import MacOS

from termweave.files import user_folder, write_atomically

WRITE_TO_THE_CACHE = """
from termweave.files import cache_folder, write_atomically
with write_atomically(cache_folder("engines") / "model"):
    print(flush=True)
    input()
"""


def test_a_killed_runs_draft_is_cleared_from_the_cache_but_not_a_living_runs(tmp_path, monkeypatch):
    def drafts_after_another_run():
        subprocess.run([sys.executable, "-c", WRITE_TO_THE_CACHE], input=b"\n", capture_output=True, check=True)
        return len(list(tmp_path.rglob("*.part")))

    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path))
    command = [sys.executable, "-c", WRITE_TO_THE_CACHE]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert drafts_after_another_run() == 1
        writer.kill()
    assert drafts_after_another_run() == 0
    assert (tmp_path / "engines" / "model").exists()


@pytest.mark.parametrize("through_a_link", [False, True])
def test_an_open_descriptor_is_appended_to(tmp_path, through_a_link):
    (log := tmp_path / "log").write_text("old\n")
    with log.open("ab") as opened:
        path = f"/dev/fd/{opened.fileno()}"
        (tmp_path / "link").symlink_to(path)
        with write_atomically(tmp_path / "link" if through_a_link else path) as file:
            file.write(b"new\n")
    assert log.read_text() == "old\nnew\n"


@pytest.mark.parametrize(("kind", "place"), [("data", ".local/share"), ("cache", ".cache")])
def test_the_first_releases_folders_are_still_found_on_a_mac(tmp_path, monkeypatch, kind, place):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv(f"XDG_{kind.upper()}_HOME", raising=False)
    monkeypatch.setattr("platformdirs.PlatformDirs", MacOS)
    assert user_folder(kind).is_relative_to(tmp_path / "Library")
    (earlier := tmp_path / place / "termweave").mkdir(parents=True)
    assert user_folder(kind) == earlier
