"""How projects lay out their translations: where a path names a language, and which file is then the source."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from termweave.documents.registry import LARGEST_FILE, format_of, is_prose
from termweave.documents.units.reading import Reader, UnitFile
from termweave.errors import InputError
from termweave.files import read_bytes
from termweave.languages.codes import base, recognise
from termweave.projects.patterns import LANGUAGE, walk

BILINGUAL = ("po", "xliff", "qt")  # formats that need no source file
SKIPPED = ("build", "dist", "out", "target", "vendor", "venv", "site-packages", "Pods", "_build", "_site", "obj", "bin")

_CODE = r"[a-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|han[st]))?(?:[-_](?:[A-Za-z]{2}|419))?"
_SPOT = re.compile(
    rf"(?<=values-)(?:[a-z]{{2,3}}(?:-r[A-Z]{{2}})?|b(?:\+\w+)+)(?=/)"
    rf"|(?<![^/]){_CODE}(?=/|\.lproj/)|(?<![^/._-])(?=({_CODE})\.[^./]+\Z)"
)
_WITHOUT_LANGUAGE = (  # how a platform names the source that has no language in its path
    (r"values-\{lang\}/", "values/"),
    (r"\{lang\}\.lproj/", "Base.lproj/"),
    (r"[._-]\{lang\}(?=\.[^./]+\Z)", ""),
    (r"(?<![^/])\{lang\}/(?=.*\.(?:mdx?|markdown|rst|html?)\Z)", ""),
)
_LONE_SOURCES = (  # a source that has no translation yet, and the translations that its platform expects
    (r"(?<![^/])values/(?=[^/]+\.xml\Z)", "values-{lang}/"),
    (r"(?<![^/])Base\.lproj/", "{lang}.lproj/"),
    (r"(?i:((?:messages|strings|bundle|labels))(?=\.properties\Z))", r"\1_{lang}"),
    (r"(?=\.resx\Z)", ".{lang}"),
    (r"(?<![^/])(messages)(?=\.xlf\Z)", r"\1.{lang}"),
    (r"\A(docs?/)(?=.*\.(?:mdx?|markdown|rst|html?)\Z)", r"\1{lang}/"),
)


@dataclass(slots=True)
class Layout:
    source: str
    target: str
    languages: list[str] = field(default_factory=list)  # that it has been translated into
    exclude: list[str] = field(default_factory=list)


def spots(path: str) -> Iterator[tuple[str, str]]:
    """For each place where a path may name a language, the path with {lang} there, and the language."""
    for found in _SPOT.finditer(path):
        code = found[0] or found[1]
        if language := _language(code):
            yield path[: found.start()] + LANGUAGE + path[found.start() + len(code) :], language


@cache
def _language(code: str) -> str | None:
    """Many short words are some language's code, so three letters count only for a language that has a locale."""
    from babel.localedata import exists

    code = re.sub(r"-r(?=[A-Z]{2}\Z)|\+", "-", code.removeprefix("b+"))
    language = recognise(code)
    return (
        language
        if language and (len(base(code)) == 2 or (base(code) == base(language) and exists(base(code))))
        else None
    )


def sources_for(template: str, language: str) -> Iterator[str]:
    """The paths that the source of a translation may have, the likeliest first."""
    regions = ("", "-US", "_US", "-GB", "_GB") if language == "en" else ("",)
    codes = (language + region for region in regions)
    neutral = [re.sub(old, new, template, count=1) for old, new in _WITHOUT_LANGUAGE if re.search(old, template)]
    named = [template.replace(LANGUAGE, code) for code in (*codes, language.replace("-", "_"))]
    yield from [*neutral, *named] if "values-" in template else [*named, *neutral]


def read_if_possible(path: Path) -> UnitFile | None:
    with suppress(InputError):
        if format := format_of(path):
            return Reader(str(path), format).read(read_bytes(path, LARGEST_FILE))
    return None


def discover(root: Path, language: str) -> list[Layout]:
    """The sources in `language` below a folder, each with the place of its translations."""
    paths = [path for path in walk(root, skipped=SKIPPED) if format_of(path) not in (None, "text")]
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        for template, own in spots(path):
            groups[template][own] = path
    layouts: list[Layout] = []
    taken: set[str] = set()

    def add(source: str, target: str) -> None:
        members = {own: path for own, path in groups.get(target, {}).items() if path != source}
        if source not in taken and taken.isdisjoint(members.values()):
            taken.update([source, *members.values()])
            layouts.append(Layout(source, target, [own for own in members if own != language]))

    known = set(paths)
    for path in (path for path in paths if path.endswith(".pot")):
        add(path, _catalogues(path, groups))
    # Of two places with as many languages, the later is likelier: in ts/app_en.ts, the folder is not Tsonga.
    for template, members in sorted(groups.items(), key=lambda group: (-len(group[1]), -group[0].index(LANGUAGE))):
        candidates = [*sources_for(template, language), *(members[own] for own in members if base(own) == language)]
        if source := next((path for path in candidates if path in known), None):
            add(source, template)
        elif format_of(template) in BILINGUAL and _is_bilingual(root / next(iter(members.values()))):
            add(template, template)
    for path in paths:
        if path.endswith(".xcstrings"):
            layouts.append(Layout(path, path, catalogue_languages(root / path, language)))
        for old, new in _LONE_SOURCES:
            if re.search(old, path) and not _is_in_translation(path, layouts, taken):
                add(path, re.sub(old, new, path, count=1))
    usable = {id(one) for one in layouts if LANGUAGE in one.source or _has_words(root / one.source)}
    return _joined(layouts, usable)


def _is_in_translation(path: str, layouts: list[Layout], taken: set[str]) -> bool:
    """A page that only one language has, beside those that are translated."""
    if path in taken:
        return True
    folders = {template.partition(LANGUAGE)[0] for template, _ in spots(path)}
    return bool(folders) and any(one.languages and one.target.partition(LANGUAGE)[0] in folders for one in layouts)


def _catalogues(template: str, groups: Iterable[str]) -> str:
    """Where a template's catalogues are, or else where gettext's users would put them."""
    path = PurePosixPath(template)
    folders = [f"{folder}/".removeprefix("./") for folder in (path.parent, path.parent.parent)]
    nested = [f"{folder}{LANGUAGE}/{inner}{path.stem}.po" for folder in folders for inner in ("LC_MESSAGES/", "")]
    flat = [f"{folders[0]}{stem}{LANGUAGE}.po" for stem in (f"{path.stem}.", f"{path.stem}-", f"{path.stem}_", "")]
    elsewhere = [group for group in groups if group.endswith(f"{LANGUAGE}/LC_MESSAGES/{path.stem}.po")]
    usual = flat[-1] if path.parent.name == "po" else nested[0]
    return next((pattern for pattern in (*nested, *flat, *elsewhere) if pattern in groups), usual)


def _is_bilingual(path: Path) -> bool:
    return bool((file := read_if_possible(path)) and file.document.bilingual)


def _has_words(path: Path) -> bool:
    file = read_if_possible(path)
    return bool(file and any(unit.segments and not unit.is_omitted for unit in file.units))


def catalogue_languages(path: Path, source: str) -> list[str]:
    with suppress(InputError, ValueError, AttributeError, LookupError, TypeError):
        strings = json.loads(read_bytes(path, LARGEST_FILE))["strings"].values()
        names = dict.fromkeys(name for string in strings for name in string.get("localizations", ()))
        return [language for name in names if (language := recognise(name)) and language != source]
    return []


def _joined(layouts: list[Layout], usable: set[int]) -> list[Layout]:
    """Files of one kind in a language's folder become a glob, so that new ones are found too."""
    families: defaultdict[tuple[str, str], list[Layout]] = defaultdict(list)
    for one in layouts:
        folder, mark, rest = one.target.partition(f"{LANGUAGE}/")
        is_family = mark and one.source.endswith(f"/{rest}") and "values-" not in folder and format_of(rest) != "po"
        glob = "**/" * is_prose(format_of(rest) or "") + f"*{PurePosixPath(rest).suffix}"
        if is_family and (glob.startswith("**") or "/" not in rest):
            families[one.source.removesuffix(rest) + glob, folder + mark + glob].append(one)
        else:
            families[one.source, one.target].append(one)
    joined = []
    for (source, target), members in sorted(families.items()):
        if any(id(one) in usable for one in members):
            languages = list(dict.fromkeys(language for one in members for language in one.languages))
            joined.append(Layout(source, target, languages, [one.source for one in members if id(one) not in usable]))
    return joined
