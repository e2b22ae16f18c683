"""What holds whatever the model writes. A model with random weights writes the worst."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checkpoints import toy_checkpoint
from support.serving import wait_for

from termweave import Glossary, Translator
from termweave.backends.local.scheduler import Scheduler
from termweave.engine.loading import load_engine
from termweave.text.markup import Code, Role, flatten

PLACEHOLDERS = [
    "%s",
    "%d",
    "%1$S",
    "{name}",
    "{{a.b}}",
    "[X3X]",
    "https://example.org/x",
    "🎂",
    "Ωμέγα",
    "<x/>",
    "<br>",
    "<s></s>",  # an empty pair is an icon, and moves as a word does
    "\n",
]
# Without articles and pronouns, before which "house" would be a verb, and so not the glossary's noun.
WORDS = ["red", "house", "House", "OPEN", "door", "end.", "now,", "12", "(", "?", "X1", "\ufffc", "\ufffd"]
leaves = st.sampled_from(WORDS + PLACEHOLDERS)
markup = st.recursive(
    st.lists(leaves, max_size=5).map(" ".join),
    lambda inner: st.one_of(
        st.tuples(st.sampled_from("biu"), inner.filter(bool)).map(lambda pair: f"<{pair[0]}>{pair[1]}</{pair[0]}>"),
        st.lists(inner, min_size=2, max_size=3).map(" ".join),
    ),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def babbler():
    checkpoint = toy_checkpoint()
    return Translator._from_memory(checkpoint, load_engine(checkpoint), "en", "de")


def tag_paths(text):
    """Each pair of tags, with the pairs around it."""
    paths, stack = [], []
    for closing, name in re.findall(r"<(/?)([biu])>", text):
        if closing:
            assert stack.pop() == name
        else:
            stack.append(name)
            paths.append(tuple(stack))
    assert not stack
    return Counter(paths)


def check(result):
    source, text = result.source, result.text
    assert {one: text.count(one) for one in PLACEHOLDERS} == {one: source.count(one) for one in PLACEHOLDERS}
    assert re.findall("%[sd]", text) == re.findall("%[sd]", source)
    assert tag_paths(text) == tag_paths(source)
    assert [text.count(mark) for mark in "\ufffc\ufffd⁇"] == [source.count(mark) for mark in "\ufffc\ufffd⁇"]
    assert flatten(result.parts) == text
    assert all(i < len(source.split()) and j < len(text.split()) for i, j in result.alignment)
    assert len(result.terms) == len(re.findall("(?i)house", source))


@settings(max_examples=30)
@given(st.lists(markup, max_size=3))
def test_placeholders_and_nesting_survive_a_babbling_model(babbler, texts):
    results = babbler.translate(texts, Glossary({"house": "Haus"}), beam=2)
    assert [result.source for result in results] == texts
    for result in results:
        check(result)


@settings(max_examples=12)
@given(st.lists(markup, min_size=4, max_size=4))
def test_placeholders_and_nesting_survive_a_real_model(translator, texts):
    for result in translator.translate(texts, Glossary({"house": "Gebäude"})):
        check(result)


@settings(max_examples=40)
@given(st.text(st.characters(codec="utf-8"), max_size=30))
def test_any_text_keeps_its_lines(babbler, text):
    [result] = babbler.translate([text], beam=1)
    assert len(f"{result.text}.".splitlines()) == len(f"{text}.".splitlines())


def test_a_documents_codes_come_back_as_the_same_objects_and_its_text_stays_text(babbler):
    codes = [Code("<1>", Role.OPEN), Code("", Role.ANCHOR), Code("</1>", Role.CLOSE), Code("<2/>", Role.WORD)]
    [result] = babbler.translate([("the ", codes[0], "house", codes[1], " door", codes[2], " and ", codes[3])])
    assert sorted(id(part) for part in result.parts if isinstance(part, Code)) == sorted(map(id, codes))


def test_what_cannot_be_mended_is_reported(babbler):
    [result] = babbler.translate(["open the door of the house now"])
    assert "repetition" in {warning.kind for warning in result.warnings}


@pytest.mark.parametrize("part", ["engine.beam.CompiledBeam.step", "backends.local.scheduler.Scheduler._beam"])
def test_a_failing_model_fails_its_callers_and_leaves_the_translator_usable(babbler, monkeypatch, part):
    with monkeypatch.context() as patch:
        patch.setattr(f"termweave.{part}", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            babbler.translate(["the house", "the door"])
    assert [result.source for result in babbler.translate(["the house"])] == ["the house"]


def test_a_stream_reads_only_a_little_ahead(babbler):
    numbers = iter(range(100_000))
    stream = babbler.stream((f"door {number}" for number in numbers), beam=1)
    assert next(stream).source == "door 0"
    stream.close()
    assert next(numbers) < 1000


def test_a_short_request_overtakes_a_long_one_and_gets_the_same_translation(babbler, monkeypatch):
    [alone], step, both_wait, urgent = babbler.translate(["the house"]), Scheduler._step, threading.Event(), []
    # Of its own, so that it holds no other test's tasks; with one worker, so that the order of steps is fixed.
    monkeypatch.setattr(babbler._backend, "_scheduler", scheduler := Scheduler(1, 128))

    def noted(key, *rest, **options):
        both_wait.wait()
        urgent.append(key.urgent)
        return step(scheduler, key, *rest, **options)

    scheduler._step = noted
    with ThreadPoolExecutor() as pool:
        try:
            long = pool.submit(babbler.translate, [f"door {number}" for number in range(100)])
            wait_for(lambda: scheduler._unfinished == 100)
            short = pool.submit(babbler.translate, ["the house"])
            wait_for(lambda: scheduler._unfinished == 101)
        finally:
            both_wait.set()
    assert (short.result()[0].text, len(long.result())) == (alone.text, 100)
    meanwhile = urgent[urgent.index(True) : len(urgent) - urgent[::-1].index(True)]
    assert sum(meanwhile) > 0.75 * len(meanwhile)
