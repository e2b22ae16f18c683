import pytest

from termweave.errors import InputError
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.recipe import Budget, Recipe

RECIPE = 'preset = "luong"\nseed = 7\n\n[model]\nscore = "concat"\n\n[budget]\nminutes = 5\n'


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_file_changes_its_preset_and_settings_change_the_file(tmp_path, encoding, line_end):
    (path := tmp_path / "mine.toml").write_bytes(RECIPE.replace("\n", line_end).encode(encoding))
    recipe = read_recipe(path, ["model.attention=local-p", "optimiser.betas = [0.8, 0.9]"], Recipe)
    assert (recipe.seed, recipe.model.score, recipe.model.attention) == (7, "concat", "local-p")
    assert (recipe.model.layers, recipe.optimiser.betas, recipe.budget) == (2, (0.8, 0.9), Budget(minutes=5))


def test_a_budget_replaces_the_presets_whole():
    recipe = read_recipe("luong-paper", ["budget.minutes=600", "budget.steps=9"], Recipe)
    assert recipe.budget == Budget(minutes=600, steps=9)


@pytest.mark.parametrize(
    ("preset", "setting", "message"),
    [
        ("luong", "model.dropuot=0.1", "unknown key 'model.dropuot'; did you mean 'model.dropout'?"),
        ("luong", "dropout=0.1", "did you mean 'model.dropout'?"),
        ("luong", "optimizer.rate=0.1", "unknown section 'optimizer'; did you mean 'optimiser'?"),
        ("luong", "model.score=cosine", "model.score: should be 'dot', 'general', 'concat' or 'location'"),
        ("luong", "model.dropout=0,1", "model.dropout: should be a valid number"),
        ("luong", "model.architecture=lstm", "model.architecture must be one of"),
        ("luong", "budget.minutes=nan", "budget.minutes: should be a finite number"),
        ("luong", "batch=64", "batch is a section"),
        ("luong", "seed", "KEY=VALUE"),
        ("luong", "sampling.tau=1000", 'model.tied = "none"'),
        ("bahdanau", "model.maxout=7", "maxout equal to embedding"),
        ("luong", "model.attention=none", "tied embeddings need hidden equal to embedding"),
        ("transformer-tiny", "model.heads=3", "multiple of heads"),
        ("transformer_tiny", "seed=1", "did you mean 'transformer-tiny'?"),
        ("missing.toml", "seed=1", "missing.toml: can't be read"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(preset, setting, message):
    with pytest.raises(InputError) as error:
        read_recipe(preset, [setting], Recipe)
    assert message in str(error.value)


def test_bad_toml_names_its_line(tmp_path):
    (path := tmp_path / "mine.toml").write_text("seed = 1\n[model\n")
    with pytest.raises(InputError, match=r"mine.toml: is not valid TOML.*line 2"):
        read_recipe(path, [], Recipe)


@pytest.mark.parametrize(
    ("settings", "rates"),
    [
        ([], [1] * 8 + [1 / 2, 1 / 4, 1 / 8, 1 / 16]),
        (["schedule.hold=0.5", "schedule.halvings=5"], [1] * 5 + [1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32]),
    ],
)
def test_luongs_rate_is_halved_at_each_late_epoch(settings, rates):
    schedule = read_recipe("luong-paper", settings, Recipe).schedule
    for within in (0.01, 0.99):
        assert [schedule.share_of_peak((epoch + within) / len(rates)) for epoch in range(len(rates))] == rates


def test_the_transformers_rate_is_vaswanis():
    recipe = read_recipe("transformer-base", [], Recipe)
    for step in (100, 4000, 50_000):
        rate = recipe.optimiser.rate * recipe.schedule.share_of_peak(step / recipe.budget.steps)
        assert rate == pytest.approx(512**-0.5 * min(step**-0.5, step * 4000**-1.5), rel=0.01)


def test_the_linear_schedule_rises_holds_and_ends_at_zero():
    schedule = read_recipe("luong", ["schedule.warmup=0.1", "schedule.hold=0.5"], Recipe).schedule
    assert [schedule.share_of_peak(spent) for spent in (0.05, 0.3, 0.75, 1)] == [0.5, 1, 0.5, 0]
