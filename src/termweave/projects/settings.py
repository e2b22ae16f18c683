"""termweave.toml, the project file."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from termweave.documents.registry import check_syntax, format_of
from termweave.errors import InputError
from termweave.files import MEBIBYTE, read_text
from termweave.languages.codes import normalise
from termweave.projects.patterns import check_patterns

PROJECT_NAME = "termweave.toml"
VERSION = 1

Strings = tuple[str, ...]

_LANGUAGE_KEYS = {"model": tuple, "via": str, "formality": str, "glossary": tuple, "memory": tuple}
_SYNTAX_KEYS = {"dialects": tuple, "placeholders": tuple}
_KEYS = {"version": int, "source": str, "targets": tuple, "languages": dict, "files": list}
_FILE_KEYS = {"source": str, "target": str, "format": str} | dict.fromkeys(
    ("exclude", "exclude_keys", "lock", "lock_keys"), tuple
)
_KINDS = {
    str: "text in quotation marks",
    tuple: 'a list such as ["a", "b"]',
    int: "a number",
    dict: "a table, such as [languages.de]",
    list: "tables that each start with [[files]]",
}


@dataclass(frozen=True, slots=True)
class FileRule:
    source: str
    target: str  # the same as `source` for files that hold their own source
    format: str | None = None
    exclude: Strings = ()
    exclude_keys: Strings = ()
    lock: Strings = ()
    lock_keys: Strings = ()
    dialects: Strings = ()
    placeholders: Strings = ()


@dataclass(frozen=True, slots=True)
class Target:
    """A target language."""

    language: str
    code: str | None = None  # as paths spell it, if that is not the platform's way
    model: Strings = ()
    via: str | None = None
    formality: str | None = None
    glossary: Strings = ()  # its own, which come after the project's
    memory: Strings = ()


@dataclass(frozen=True, slots=True)
class Settings:
    root: Path
    source: str
    targets: Mapping[str, Target]
    files: tuple[FileRule, ...]
    glossary: Strings = ()
    memory: Strings = ()
    path: Path = field(default=Path(PROJECT_NAME))  # what errors name


def find_project_file(start: Path = Path()) -> Path | None:
    """In a folder or above it, by a path from that folder."""
    for depth, folder in enumerate([start.resolve(), *start.resolve().parents]):
        if (folder / PROJECT_NAME).is_file():
            return start.joinpath(*[".."] * depth, PROJECT_NAME)
    return None


def load_settings(path: Path) -> Settings:
    text = read_text(path, MEBIBYTE)
    try:
        return _settings(tomllib.loads(text), path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; write paths with /" if "\\" in str(error) or "hex value" in str(error) else ""
        raise InputError(f"is not valid TOML: {error}{hint}", path) from error
    except InputError as error:
        named = re.search(r"""['"]([^'"]+)['"]""", error.cause)
        found = named and re.search(rf"^[^#\n]*(?<![\w-]){re.escape(named[1])}(?![\w-])", text, re.MULTILINE)
        raise InputError(error.cause, path, text.count("\n", 0, found.start()) + 1 if found else None) from error


def _settings(table: dict[str, Any], path: Path) -> Settings:
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"has the format version {version}, and this termweave reads {VERSION}; upgrade it")
    values = _checked(table, _KEYS | _LANGUAGE_KEYS | _SYNTAX_KEYS, "", ("source", "targets", "files"))
    source = normalise(values["source"])
    tables = {
        normalise(name): _checked(own, _LANGUAGE_KEYS | {"code": str}, f" in [languages.{name}]")
        for name, own in values.get("languages", {}).items()
    }
    shared = {name: values[name] for name in ("model", "via", "formality") if name in values}
    targets = {}
    for name in values["targets"]:
        if (language := normalise(name)) == source:
            raise InputError(f"the target {name!r} is the source language")
        spelled = {"code": name} if name != language and name.replace("_", "-").lower() == language.lower() else {}
        targets[language] = Target(language, **(shared | spelled | tables.get(language, {})))
        if via := targets[language].via:
            normalise(via)
        if targets[language].formality not in (None, "more", "less"):
            raise InputError(f'the formality {targets[language].formality!r} is neither "more" nor "less"')
    if not targets:
        raise InputError("'targets' names no language")
    if unused := tables.keys() - targets.keys():
        raise InputError(f"[languages.{min(unused)}] is for a language that is not among the targets")
    syntax = {name: values[name] for name in _SYNTAX_KEYS if name in values}
    files = tuple(_rule(own, syntax, number) for number, own in enumerate(values["files"], 1))
    return Settings(path.parent, source, targets, files, values.get("glossary", ()), values.get("memory", ()), path)


def _rule(table: Any, syntax: dict[str, Strings], number: int) -> FileRule:
    values = _checked(table, _FILE_KEYS | _SYNTAX_KEYS, f" in [[files]] number {number}", ("source",))
    paths = {name: values.get(name, values["source"]).replace("\\", "/") for name in ("source", "target")}
    values = {**syntax, **values, **{name: re.sub(r"\A(?:\./)+", "", path) for name, path in paths.items()}}
    rule = FileRule(**values)
    check_patterns(rule.source, rule.target)
    format_of(None, rule.format)
    check_syntax(rule.dialects, rule.placeholders)
    return rule


def _checked(table: Any, kinds: Mapping[str, type], where: str, required: Strings = ()) -> dict[str, Any]:
    """One text stands for a list of one."""
    if not isinstance(table, dict):
        raise InputError(f"expected a table{where}, not {table!r:.40}")
    values = {}
    for name, value in table.items():
        if name not in kinds:
            close = get_close_matches(name.lower(), kinds, 1)
            advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(kinds)}"
            if where and name in _KEYS | _LANGUAGE_KEYS:
                advice = "move it above the first table"
            if name == "endpoint":
                advice = "a project can't say where its text and your key are sent, so give sync --endpoint"
            raise InputError(f"unknown key {name!r}{where}; {advice}")
        if kinds[name] is tuple and isinstance(value, str):
            value = (value,)
        elif kinds[name] is tuple and isinstance(value, list) and all(isinstance(one, str) for one in value):
            value = tuple(value)
        if type(value) is not kinds[name]:
            raise InputError(f"{name!r}{where} must be {_KINDS[kinds[name]]}")
        values[name] = value
    if missing := next((name for name in required if name not in values), None):
        raise InputError(f"lacks the key {missing}{where}")
    return values
