"""Reading a recipe from a preset or a TOML file, with the settings given on the command line."""

import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from termweave.errors import InputError
from termweave.files import MEBIBYTE, StrPath, read_text
from termweave.training.recipes.recipe import ModelSettings, Recipe

PRESETS = Path(__file__).with_name("presets")
AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
Table = dict[str, Any]


def presets() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def read_recipe(name: StrPath, settings: Sequence[str], kind: type[AnyRecipe]) -> AnyRecipe:
    """A preset or a file, changed by `settings` such as "model.dropout=0.2"."""
    is_file = str(name) not in presets() and (Path(name).is_file() or Path(name).suffix)
    table = _read(Path(name) if is_file else _preset(str(name), None))
    changes: Table = {}
    for setting in settings:
        changes = _merge(changes, _parse_setting(setting))
    table = _override(table, changes)
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        raise InputError(_explain(error, table, kind), name if is_file and not changes else None) from None


def flatten(table: Mapping[str, Any], prefix: str = "") -> Table:
    """Each value under its dotted key."""
    flat: Table = {}
    for key, value in table.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) and value else {prefix + key: value}
    return flat


def _preset(name: str, named_in: Path | None) -> Path:
    if name not in presets():
        hint = _suggest(name, presets()) or f"; the presets are {', '.join(presets())}"
        raise InputError(f"there is no preset {name!r}{hint}", named_in)
    return PRESETS / f"{name}.toml"


def _read(path: Path) -> Table:
    try:
        table = tomllib.loads("\n".join(read_text(path, MEBIBYTE).splitlines()) + "\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"is not valid TOML: {error}", path) from None
    if "preset" not in table:
        return table
    return _override(_read(_preset(str(table.pop("preset")), path)), table)


def _parse_setting(setting: str) -> Table:
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, such as model.dropout=0.2, not {setting!r}")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        value = text  # the shell has eaten its quotes
    *sections, last = key.split(".", 2)
    table = {last: value}
    for section in reversed(sections):
        table = {section: table}
    return table


def _override(table: Table, changes: Table) -> Table:
    # A budget replaces the earlier one whole: 600 minutes must not end at a preset's 30 epochs.
    return _merge({key: value for key, value in table.items() if key != "budget" or key not in changes}, changes)


def _merge(table: Table, changes: Table) -> Table:
    merged = dict(table)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(table.get(key), dict)
        merged[key] = table[key] | value if both_tables else value
    return merged


def _explain(error: ValidationError, table: Table, kind: type[Recipe]) -> str:
    # A misspelt key is the likeliest cause of any other complaint.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    architecture = flatten(table).get("model.architecture")
    key = ".".join(str(part) for part in problem["loc"] if part != architecture)
    if problem["type"] == "extra_forbidden":
        if isinstance(problem["input"], dict):
            return f"unknown section {key!r}{_suggest(key, list(kind.model_fields))}"
        known = _keys(kind, architecture)
        elsewhere = [other for other in known if other.split(".")[-1] == key.split(".")[-1].lower()]
        return f"unknown key {key!r}{_suggest(key, elsewhere, cutoff=0) or _suggest(key, known)}"
    if problem["type"] == "union_tag_not_found":
        return 'model.architecture is missing; give it, or start from a preset with preset = "transformer-tiny"'
    if problem["type"] == "union_tag_invalid":
        return f"model.architecture must be one of {problem['ctx']['expected_tags']}, not {architecture!r}"
    if problem["type"] == "value_error":
        return ": ".join(filter(None, [key, str(problem["ctx"]["error"])]))
    if problem["type"] in ("model_type", "model_attributes_type"):
        return f"{key} is a section: set one of its keys, as in {key}.KEY"
    return f"{key}: {problem['msg'].removeprefix('Input ')}, not {problem['input']!r}"


def _keys(kind: type[Recipe], architecture: object) -> list[str]:
    """Every key that a recipe with this architecture may have."""
    keys = ["preset", *flatten(kind().model_dump(exclude={"model"}))]
    for settings in get_args(get_args(ModelSettings)[0]):
        if architecture in get_args(settings.model_fields["architecture"].annotation):
            keys += [f"model.{key}" for key in settings.model_fields]
    return keys


def _suggest(word: str, known: Sequence[str], cutoff: float = 0.6) -> str:
    return "".join(f"; did you mean {match!r}?" for match in get_close_matches(word.lower(), known, 1, cutoff))
