"""The paths of a project file: globs for sources, and what they become in a target."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath

from termweave.errors import InputError

LANGUAGE = "{lang}"

_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?)")
_MEANINGS = {"**/": "((?:[^/]+/)*)", "**": "(.*)", "*": "([^/]*)", "?": "([^/])"}
_FIELD = re.compile(r"\{[^{}]*\}")
_FIELDS = {"{path}": "**", "{name}": "*", "{stem}": "*"}  # each with the wildcard that it is like
_UNDERSCORED = ("po", "arb", "properties", "qt")  # formats whose tools write pt_BR
_ANDROID_CODES = {"he": "iw", "id": "in", "yi": "ji"}  # older ones, which it still reads
_NOT_OURS = ("node_modules", "__pycache__")


def check_patterns(source: str, target: str) -> None:
    for pattern in (source, target):
        if not pattern or "\0" in pattern:
            raise InputError(f"{pattern!r} is no path")
        if leaves(pattern):
            raise InputError(f"the path {pattern!r} leaves the project")
        if odd := set(_FIELD.findall(pattern)) - {LANGUAGE, *(_FIELDS if pattern != source else ())}:
            raise InputError(f"{pattern!r} holds {min(odd)}; a target may hold {', '.join([LANGUAGE, *_FIELDS])}")
    if target != source and LANGUAGE not in target:
        raise InputError(f"the target {target!r} lacks {LANGUAGE}")
    if len(_WILDCARD.findall(target)) > len(_WILDCARD.findall(source)):
        raise InputError(f"the target {target!r} has more wildcards than its source")


def leaves(path: str) -> bool:
    return bool(PureWindowsPath(path).anchor) or path.startswith("~") or ".." in posixpath.normpath(path).split("/")


def is_glob(pattern: str) -> bool:
    return bool(_WILDCARD.search(pattern))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile("".join(_MEANINGS.get(piece) or re.escape(piece) for piece in _WILDCARD.split(pattern)))


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """As git does: a pattern may name a folder above the file, and one without a slash fits at any depth."""
    for pattern in patterns:
        pattern = pattern.removeprefix("./").rstrip("/")
        pattern = pattern if "/" in pattern else f"**/{pattern}"
        if compiled(pattern).fullmatch(path) or compiled(f"{pattern}/**").fullmatch(path):
            return True
    return False


def find(root: Path, pattern: str) -> list[str]:
    if not is_glob(pattern):
        return [posixpath.normpath(pattern)] * (root / pattern).is_file()
    depth = None if "**" in pattern else pattern.count("/")
    return [path for path in walk(root, _fixed_folder(pattern), depth) if compiled(pattern).fullmatch(path)]


def walk(root: Path, folder: str = "", depth: int | None = None, skipped: tuple[str, ...] = ()) -> Iterator[str]:
    """The files in a folder, in order, by their path from `root`. Hidden ones are left out."""
    for parent, folders, names in os.walk(root / folder):
        prefix = "" if (relative := Path(parent).relative_to(root).as_posix()) == "." else f"{relative}/"
        goes_on = depth is None or prefix.count("/") < depth
        folders[:] = sorted(name for name in folders if goes_on and name[0] != "." and name not in _NOT_OURS + skipped)
        yield from (prefix + name for name in sorted(names) if not name.startswith((".", "~$")))


def target_of(path: str, source: str, target: str) -> str:
    """Still with {lang}. Wildcards stand for what the source's matched, counted from the end."""
    found, relative = compiled(source).fullmatch(path), path.removeprefix(_fixed_folder(source))
    values = list(found.groups()) if found else []
    pieces = _WILDCARD.split(_whole(source, target))
    fields = {"{path}": relative, "{name}": PurePosixPath(path).name, "{stem}": PurePosixPath(path).stem}
    for position in reversed(range(len(pieces))):
        pieces[position] = (
            values.pop() if position % 2 else _FIELD.sub(lambda f: fields.get(f[0], f[0]), pieces[position])
        )
    return posixpath.normpath("".join(pieces))


def target_glob(source: str, target: str) -> str:
    """Fits whatever a source can become. Still with {lang}."""
    return _FIELD.sub(lambda field: _FIELDS.get(field[0], field[0]), _whole(source, target))


def spellings(language: str, pattern: str, format: str | None) -> list[str]:
    """The ways that a path may have of writing a language, its platform's own first."""
    base, *rest = language.split("-")
    usual = [language, language.replace("-", "_")][:: -1 if format in _UNDERSCORED else 1]
    if f"values-{LANGUAGE}" in pattern:
        usual = ["-r".join([base, *rest])] * (len("".join(rest)) <= 2) + ["+".join(["b", base, *rest])]
        usual += [_ANDROID_CODES[base] + code[2:] for code in usual[:1] if base in _ANDROID_CODES]
    elif "_locales/" in pattern:  # a browser extension's
        usual.sort(key=lambda code: "-" in code)
    return list(dict.fromkeys([*usual, *map(str.lower, usual)]))


def _whole(source: str, target: str) -> str:
    """A target that names no file is the folder for its sources."""
    is_folder = target.endswith("/") or (is_glob(source) and not is_glob(target) and "." not in target.split("/")[-1])
    return f"{target.rstrip('/')}/{{path}}" if is_folder and not any(map(target.__contains__, _FIELDS)) else target


def _fixed_folder(pattern: str) -> str:
    return "".join(_WILDCARD.split(pattern)[0].rpartition("/")[:2])
