"""Runs of each kind of character come through the text layer and the readers. benchmarks/text_scaling.py times them."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support.runs import FRAMES, UNITS
from support.scripted import ScriptedBackend

from termweave import Glossary, InputError, Translator
from termweave.corpora import read_pairs

runs = st.builds(
    lambda frame, unit, count: frame.replace("{}", unit * count),
    st.sampled_from(FRAMES),
    st.sampled_from(UNITS),
    st.sampled_from([1, 3, 200, 1000]),
)


@settings(max_examples=80)
@given(runs)
def test_the_text_layer_keeps_lines_and_placeholders(text):
    translator = Translator(ScriptedBackend(lambda request: request.text, pair=("en", "en")))
    [result] = translator.translate([text], Glossary({"folder": "folder"}))
    for kept in ("\n", "%s", "{a}", "<b>", "🎉", "folder"):
        assert result.text.count(kept) == text.count(kept)


@settings(max_examples=100)
@given(runs)
def test_readers_give_the_row_beside_a_run_or_refuse_the_file(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("runs") / "pairs.tsv"
    path.write_text(f"en\tde\nhouse\tHaus\n{text}\tx\n", "utf-8")
    readers = (
        lambda: [(entry.source, *entry.targets) for entry in Glossary.load(path, source="en", target="de")],
        lambda: [tuple(pair) for pair in read_pairs([path], "en", "de")],
    )
    for read in readers:
        try:
            assert ("house", "Haus") in read()
        except InputError as error:
            assert "pairs.tsv" in str(error)
