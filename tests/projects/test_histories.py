import shutil

import pytest
from support.families import FAMILIES
from support.histories import History, merge_branches


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("seed", range(2))
def test_no_history_loses_a_persons_translation(tmp_path, name, seed):
    history = History(tmp_path, FAMILIES[name], f"{name} {seed}")
    history.run(30)
    assert history.human_edits


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("name", ["json", "android", "po", "markdown"])
def test_the_lock_merges_whenever_the_files_do(tmp_path, name):
    seeds = range(12 if name == "json" else 4)  # one adds to the end of a group, and to the start of the next
    merges = [merge_branches(tmp_path / str(seed), FAMILIES[name], seed) for seed in seeds]
    assert all(conflicts["termweave.lock"] <= conflicts.total() / 2 for conflicts in merges)
    assert not all(merges)
