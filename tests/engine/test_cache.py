"""A cached file that is damaged anywhere is made again."""

from dataclasses import replace

import pytest
from support.checkpoints import toy_checkpoint

from termweave.checkpoints.checkpoint import Frame
from termweave.engine import loading
from termweave.engine.kernels.compiler import Library
from termweave.engine.loading import load_engine, with_preview

DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "longer": lambda content: content + bytes(64),
    "all zeros": lambda content: bytes(len(content)),
    "zeros inside": lambda content: content[:2000] + bytes(2000) + content[4000:],
    "first bit": lambda content: bytes([content[0] ^ 1]) + content[1:],
    "a bit near the end": lambda content: content[:-20] + bytes([content[-20] ^ 1]) + content[-19:],
}


def assert_mended(path, damages, load):
    whole = path.read_bytes()
    for name in damages:
        path.unlink()  # it is still mapped, and so must not be changed in place
        path.write_bytes(DAMAGE[name](whole))
        assert path.read_bytes() != whole
        load()
        assert path.read_bytes() == whole, name


@pytest.fixture
def engine(tmp_path, monkeypatch):
    engine = load_engine(toy_checkpoint())
    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path))
    return engine


@pytest.fixture
def fitted_on(engine, monkeypatch):
    """The probes of each preview that is fitted. A toy model is too small to get a real one."""
    calls = []

    def fit(network, probes):
        calls.append([job.source.tokens for job in probes])
        return [("preview", network.arrays["output.table"])]

    monkeypatch.setattr(loading, "SMALLEST_VOCABULARY", 0)
    monkeypatch.setattr(loading, "fit_preview", fit)
    monkeypatch.setattr(loading, "words_and_marks", lambda *_: [3, 4, 5])
    return calls


def preview(engine, sentences=()):
    return with_preview(engine, toy_checkpoint(), Frame((), (), (1,), 2, ()), sentences)


def test_the_weights(engine, tmp_path):
    checkpoint = toy_checkpoint()
    load_engine(checkpoint)
    load_engine(replace(checkpoint, weights=None))  # an intact file is used
    assert_mended(*(tmp_path / "engines").iterdir(), DAMAGE, lambda: load_engine(checkpoint))


def test_the_preview(engine, fitted_on, tmp_path):
    preview(engine)
    assert_mended(*(tmp_path / "engines").iterdir(), DAMAGE, lambda: preview(engine))


def test_the_kernels(engine, tmp_path):
    target = engine.network.target
    Library(target)
    assert_mended(*(tmp_path / "kernels").iterdir(), ["zeros inside"], lambda: Library(target))


def test_a_preview_is_cached_for_its_own_sentences_which_follow_the_drawn_ones(engine, fitted_on):
    for sentences in ([], [(7, 8), (9,)], [(7, 8), (9,)]):
        preview(engine, sentences)
    drawn, mixed = fitted_on
    assert mixed == [*drawn[:-2], (7, 8), (9,)]
