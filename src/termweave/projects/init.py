"""`init`: a project file for the localisation files below a folder."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from termweave.errors import InputError
from termweave.files import write_atomically
from termweave.glossary.glossary import Glossary
from termweave.projects.layouts import SKIPPED, Layout, discover
from termweave.projects.patterns import leaves, walk
from termweave.projects.settings import PROJECT_NAME, VERSION

FIRST_TARGET = "de"  # for a project that shows no target, and names none

_GLOSSARY_NAMES = ("glossary", "terms", "terminology", "termbase")


@dataclass(frozen=True, slots=True)
class Proposal:
    layouts: list[Layout]
    targets: list[str]
    glossaries: list[str]


def init(root: Path, source: str, targets: Sequence[str], model: str | None, glossaries: Sequence[Path]) -> Proposal:
    """`targets` and `glossaries` take the place of those that are found."""
    if (path := root / PROJECT_NAME).exists():
        raise InputError("is there already; edit it, or delete it to start again", path)
    if source in targets:
        raise InputError(f"{source} is the source language, so it can't be a target")
    if not (layouts := discover(root, source)):
        raise InputError(f"found no localisation files in {source} below here; --from names another source language")
    found = sorted({language for layout in layouts for language in layout.languages})
    targets = list(dict.fromkeys(targets)) or found or ["en" if source == FIRST_TARGET else FIRST_TARGET]
    names = [Path(os.path.relpath(one, root)).as_posix() for one in glossaries]
    for name in names:
        if leaves(name) or not (root / name).is_file():
            raise InputError("is no file within the project", name)
    names = names or [
        name for name in walk(root, depth=2, skipped=SKIPPED) if _is_glossary(root / name, source, targets)
    ]
    lines = [f"version = {VERSION}", f"source = {_spell(source)}", f"targets = {_spell(targets)}"]
    lines.append(
        f"model = {_spell(model)}"
        if model
        else '# model = "google-t5/t5-small"  # without one, each pair has its default'
    )
    lines.append(f"glossary = {_spell(names)}" if names else '# glossary = ["terms.csv"]')
    for layout in layouts:
        lines += ["", "[[files]]", f"source = {_spell(layout.source)}"]
        lines += [f"target = {_spell(layout.target)}"] * (layout.target != layout.source)
        # Translations into other languages must not be taken for sources.
        nested = layout.source.partition("*")[0] == layout.target.partition("{lang}")[0]
        others = [
            layout.target.partition("{lang}")[0] + name for name in layout.languages if nested and name not in targets
        ]
        lines += [f"exclude = {_spell([*layout.exclude, *others])}"] * bool(layout.exclude or others)
    with write_atomically(path) as file:
        file.write("\n".join([*lines, ""]).encode())
    return Proposal(layouts, targets, names)


def _is_glossary(path: Path, source: str, targets: Sequence[str]) -> bool:
    is_table = path.suffix in (".csv", ".tsv", ".xlsx") and any(name in path.stem.lower() for name in _GLOSSARY_NAMES)
    for target in targets if is_table or path.suffix == ".tbx" else ():
        try:
            if Glossary.load(path, source=source, target=target):
                return True
        except InputError:
            continue
    return False


def _spell(value: str | Sequence[str]) -> str:
    """TOML spells strings and lists as JSON does."""
    return json.dumps(value, ensure_ascii=False)
