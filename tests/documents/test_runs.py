"""Every reader, on long runs of each kind of character. benchmarks/format_scaling.py times the same runs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.document_runs import RUNS, files
from support.documents import shout

from termweave import documents
from termweave.errors import InputError
from termweave.text.markup import flatten


def read_and_write(data, format):
    """Whether the file was read. If so it comes back as it was, and its translation is a valid file of like size."""
    try:
        document = documents.read(data, "input", format, target="ru")
    except InputError as error:
        assert "input" in str(error)
        assert "\n" not in str(error)
        return False
    assert document.write([None] * len(document.pending)) == data
    assert all(flatten(segment.text).strip() for segment in document.pending)
    translated = document.write([shout(segment.text) for segment in document.pending])
    assert len(translated) < 20 * len(data) + 1000
    documents.read(translated, "output", format, target="ru")
    return True


@pytest.mark.parametrize("format", documents.FORMATS)
def test_a_run_comes_back_or_is_refused_in_one_line(format):
    read = [read_and_write(data, format) for run in RUNS for data in files(format, run * 40).values()]
    assert any(read)


@pytest.mark.parametrize("format", documents.FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(RUNS), st.sampled_from([1, 1, 2, 3, 150])), min_size=2, max_size=6))
def test_so_do_mixed_runs(format, runs):
    for data in files(format, "".join(run * length for run, length in runs)).values():
        read_and_write(data, format)
