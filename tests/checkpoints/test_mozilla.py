"""Downloads from a local server that follows the schema of Mozilla's list."""

import gzip
import hashlib
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.checkpoints import FIREFOX

from termweave.checkpoints import mozilla
from termweave.checkpoints.defaults import route
from termweave.checkpoints.facts import facts_of
from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import ModelError
from termweave.files import _start_using
from termweave.progress import display

PAIR = "en", "de"
WEIGHTS, VOCABULARY = "released/model.ende.intgemm.alphas.bin.gz", "released/vocab.ende.spm.gz"


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        self.server.asked.append(self.path)


class Bucket:
    def __init__(self, folder, server):
        self.folder, self.asked, self.url = folder, server.asked, f"http://127.0.0.1:{server.server_port}"

    def entry(self, source="en", target="de", status="Release", architecture="tiny", model=WEIGHTS, **files):
        weights = gzip.decompress((self.folder / model).read_bytes())
        paths = files or {"vocab": VOCABULARY, "lexicalShortlist": "released/lex.50.50.ende.s2t.bin.gz"}
        listed = {"uncompressedSize": len(weights), "uncompressedHash": hashlib.sha256(weights).hexdigest()}
        return {
            "architecture": architecture,
            "releaseStatus": status,
            "sourceLanguage": source,
            "targetLanguage": target,
            "files": {"model": {"path": model, **listed}} | {role: {"path": path} for role, path in paths.items()},
        }

    def small_entry(self, *arguments):
        """With two vocabularies."""
        (self.folder / "small one").mkdir(exist_ok=True)
        for file in (FIREFOX / "two-vocabularies").iterdir():
            (self.folder / f"small one/{file.stem}.gz").write_bytes(gzip.compress(file.read_bytes(), 1))
        paths = {role: f"small one/{role.lower()}.gz" for role in ("model", "srcVocab", "trgVocab")}
        return self.entry(*arguments, **paths)

    def publish(self, *entries):
        models = {}
        for entry in entries:
            models.setdefault(f"{entry['sourceLanguage']}-{entry['targetLanguage']}", []).append(entry)
        listing = {"generated": "2026-01-01T00:00:00Z", "baseUrl": self.url, "models": models}
        (self.folder / "models.json").write_text(json.dumps(listing))


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    shutil.copytree(FIREFOX / "released", tmp_path / "bucket/released")
    monkeypatch.setattr(mozilla, "cache_folder", lambda name: tmp_path / "downloads")
    (tmp_path / "downloads").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "bucket")) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        bucket = Bucket(tmp_path / "bucket", server)
        bucket.publish(bucket.entry())
        monkeypatch.setenv("TERMWEAVE_FIREFOX_LIST", f"{bucket.url}/models.json")
        yield bucket
        server.shutdown()


def test_the_command_downloads_once_and_says_so(bucket, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "firefox").mkdir()  # a folder of that name that holds no model
    (tmp_path / "a.txt").write_text("The cat sees the door.\n")
    command = "translate", "a.txt", "--model", "firefox", "--from", "en-GB", "--to", "de-AT"
    assert not facts_of("firefox", PAIR).is_here
    code, output, errors = run(*command)
    assert (code, output, len(bucket.asked)) == (0, "Die Katze sieht die Tür.\n", 4)
    assert "Downloading Firefox's model for en-GB to de-AT" in errors and "MPL-2.0" in errors
    assert (run(*command)[1], len(bucket.asked)) == (output, 4)
    assert facts_of("firefox", PAIR).is_here


def test_progress_reaches_the_listed_size(bucket):
    reports = []
    earlier = display.set(lambda title, logged: nullcontext(lambda *report: reports.append(report)))
    load_checkpoint("firefox", PAIR)
    display.reset(earlier)
    assert reports == sorted(reports) and reports[-1] == (bucket.entry()["files"]["model"]["uncompressedSize"],) * 2


def test_the_largest_released_model_for_just_that_language_is_chosen(bucket):
    bucket.publish(
        *(bucket.small_entry("en", target) for target in ("de", "fr", "it", "zh_hant", "no")),
        bucket.entry("en", "de", "Release Desktop", "base"),
        bucket.entry("en", "fr", "Nightly", "base"),
        bucket.entry("en", "it", None, "base"),
        bucket.entry("en", "zh"),
        bucket.entry("hbs", "en"),
        bucket.small_entry("hr", "en"),
    )
    large, small = [("en", "de"), ("en", "zh-CN"), ("bs", "en")], [("en", "fr"), ("en", "it"), ("en", "zh-TW")]
    for pair in [*large, *small, ("en", "nb"), ("hr", "en")]:
        checkpoint = load_checkpoint("firefox", pair)
        checkpoint.frame(*pair)
        assert checkpoint.transformer.tied == ("all" if pair in large else "target")


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        (WEIGHTS, lambda old: gzip.compress(gzip.decompress(old)[::-1], 1), "SHA-256 is not the listed one"),
        (WEIGHTS, lambda old: old[:5000], "alphas.bin.gz is damaged"),
        (VOCABULARY, lambda old: old[:-8] + bytes(8), "spm.gz is damaged"),
        (VOCABULARY, lambda old: b"", "it is empty"),
        (VOCABULARY, None, "spm.gz answered with status 404"),
        ("models.json", lambda old: b"<html>Sign in</html>", "models.json is damaged"),
        ("models.json", lambda old: b"[]", "models.json is damaged"),
        ("models.json", lambda old: old.replace(b'"vocab"', b'"other"'), "it lacks 'vocab'"),
        ("models.json", lambda old: old.replace(b"Release", b"Nightly"), "has released no model for en to de"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(bucket, tmp_path, path, change, message):
    content = (file := bucket.folder / path).read_bytes()
    file.write_bytes(change(content)) if change else file.unlink()
    with pytest.raises(ModelError, match=message):
        load_checkpoint("firefox", PAIR)
    assert not any((tmp_path / "downloads").iterdir())
    file.write_bytes(content)
    assert load_checkpoint("firefox", PAIR).pairs == (PAIR,)


def test_a_file_that_unpacks_without_end_is_given_up(bucket, monkeypatch):
    monkeypatch.setattr(mozilla, "_LARGEST_FILE", 10_000)
    with pytest.raises(ModelError, match="it has more than"):
        load_checkpoint("firefox", PAIR)


def test_a_default_that_cannot_be_had_names_another(bucket):
    (bucket.folder / "models.json").unlink()
    with pytest.raises(ModelError, match=r"^the default model firefox .* status 404; --model \S+-big-en-pt "):
        route("en", "pt")[0].load()


@pytest.mark.parametrize("name", ["model.bin", "lex.s2t.bin", "metadata.json"])
def test_a_download_that_lost_a_file_is_made_again(bucket, name):
    (folder := mozilla.download(*PAIR)).joinpath(name).unlink()
    assert load_checkpoint("firefox", PAIR).shortlist and (folder / name).exists()


def test_downloads_at_the_same_time_share_one_folder(bucket, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        found = set(pool.map(lambda _: load_checkpoint("firefox", PAIR).fingerprint, range(3)))
    assert (len(found), len(list((tmp_path / "downloads").iterdir()))) == (1, 1)


def test_what_a_killed_download_left_is_cleared(tmp_path):
    (tmp_path / "killed.part/en_de").mkdir(parents=True)
    _start_using(tmp_path)
    assert not any(tmp_path.iterdir())


def test_the_name_needs_both_languages():
    with pytest.raises(ModelError, match="both languages must be named"):
        load_checkpoint("firefox")
