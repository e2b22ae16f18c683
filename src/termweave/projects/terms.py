"""A project's glossary for one language, and which of its entries each unit holds."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from termweave.documents.units.branches import dialect_of, unit_trees
from termweave.documents.units.reading import Texts, Unit, digest
from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.finding import find_forbidden, find_targets
from termweave.glossary.glossary import Glossary
from termweave.languages import language_of
from termweave.languages.codes import base
from termweave.languages.tokens import words
from termweave.projects.patterns import LANGUAGE
from termweave.projects.project import Project
from termweave.text.markup import Marked
from termweave.translation.checking import called_for

Candidates = tuple[tuple[str, int], ...]  # source terms, each with how often it may stand

_ESCAPE = re.compile(r"\\\w")
_LETTERS = re.compile(r"[^\W\d_]+")
_CODE = re.compile(r"<[^<>]*>|\{+[^{}]*\}+|`[^`]*`|[%$][\w$()]+")
_PUNCTUATION = re.compile(r"[.,:;!?…](?!\S)")
_NO_PROJECTS_LANGUAGE = "kw"  # only a file that names no languages has entries for it


class _Sieve:
    """Finds the terms whose words a text has, in any form. Matching is exact, but takes a hundred times as long."""

    def __init__(self, terms: Iterable[str], language: str) -> None:
        self._language = language
        self._by_first: defaultdict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for term in terms:
            if own := words(term.casefold()):
                self._by_first[own[0]].append((term, own))
        self._words = {word for same in self._by_first.values() for _, own in same for word in own}
        self._in_chunk, self.find = cache(self._words_in_chunk), cache(self._find)

    def _find(self, texts: Texts) -> Candidates:
        counts: dict[str, int] = {}
        for text in texts if self._words else ():
            found = [word for chunk in text.split() for word in self._in_chunk(chunk)]
            present = set(found)
            for term, own in (one for word in present for one in self._by_first.get(word, ())):
                if present.issuperset(own):
                    counts[term] = max(counts.get(term, 0), min(map(found.count, own)))
        return tuple(sorted(counts.items()))

    def _words_in_chunk(self, chunk: str) -> list[str]:
        # A string's escape, such as \n, may stand right before a word, and an access key's mark within one.
        tokens = words(_ESCAPE.sub(" ", chunk))
        tokens += [token for token in _LETTERS.findall(chunk) if token not in tokens]
        readings = language_of(self._language).readings
        return [word for token in tokens for word in self._words.intersection(readings(token))]


class Terms:
    def __init__(self, glossary: Glossary, pair: tuple[str, str], sieve: _Sieve) -> None:
        self.glossary, self.pair = glossary, pair
        self._sieve, self._banned = sieve, glossary.banned
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in glossary:
            self._entries[entry.source].append(entry)
        self._rough_digest = cache(lambda found: _digest(one for term, _ in found for one in self._entries[term]))

    def digest(self, source: Unit, translation: Texts) -> str:
        """Of the entries that a unit holds, and the bans that it breaks. Then of those entries that it may hold."""
        entries = [one for one in self._banned if find_forbidden(one, " ".join(translation), self.pair[1])]
        if candidates := self._sieve.find(source.texts):
            entries += self.entries_in(source)
        return f"{_digest(entries)}/{self._rough_digest(candidates)}".removesuffix("/")

    def have_changed(self, known: str, source: Unit, translation: Texts) -> bool:
        """`known` is an earlier `digest`."""
        exact, _, rough = known.partition("/")
        if not self._banned and rough == self._rough_digest(self._sieve.find(source.texts)):
            return False
        return exact != self.digest(source, translation).partition("/")[0]

    def may_apply(self, source: Unit) -> bool:
        return bool(self._banned or self._sieve.find(source.texts))

    def entries_in(self, source: Unit) -> list[Entry]:
        texts: list[Marked] = []
        with suppress(ValueError):  # malformed branches are reported where the unit is translated or checked
            trees = unit_trees(source, dialect_of(source)).values() if self._sieve.find(source.texts) else ()
            texts += (tree.render(selection) for tree in trees for selection in tree.selections())
        matches = (match for text in texts for match in called_for(text, self.glossary, self.pair[0]))
        return list(dict.fromkeys(match.entry for match in matches))

    def are_plainly_kept(self, source: Unit, translation: Texts) -> bool:
        """Whether a translation has the target of every entry that its source may hold. If not, it takes a check."""
        if not (candidates := self._sieve.find(source.texts)) and not self._banned:
            return True
        wanted = [(entry, count) for term, count in candidates for entry in self._entries[term]]
        for text in translation:
            if "/" in (prose := _CODE.sub(" ", text)) or "|" in prose or "{" in prose:  # an address, or branches
                return False
            if any(find_forbidden(entry, prose, self.pair[1]) for entry in (*self._banned, *dict(wanted))):
                return False
            if not all(self._has_target(entry, prose, count) for entry, count in wanted if entry.targets):
                return False
        return True

    def _has_target(self, entry: Entry, text: str, count: int) -> bool:
        is_as_listed = f" {_PUNCTUATION.sub(' ', text)} ".count(f" {entry.targets[0]} ") >= count
        return is_as_listed or len(find_targets(entry, text, self.pair[1])) >= count


def _digest(entries: Iterable[Entry]) -> str:
    facts = {repr((one.source, one.targets, one.forbidden, one.exact, one.part_of_speech)) for one in entries}
    return digest("".join(sorted(facts))) if facts else ""


def load_terms(project: Project, warn: Callable[[str], None]) -> dict[str, Terms]:
    """For each target language."""
    settings = project.settings
    layers: dict[str, list[Glossary]] = {language: [] for language in settings.targets}
    for name in settings.glossary:
        for language, glossary in _shared(project, name, warn).items():
            layers[language].append(glossary)
    for language, target in settings.targets.items():
        paths = (project.path(name.replace(LANGUAGE, target.code or language)) for name in target.glossary)
        layers[language] += [Glossary.load(path, source=settings.source, target=language) for path in paths]
    return terms_for({language: Glossary.layered(*own) for language, own in layers.items()}, settings.source)


def terms_for(glossaries: dict[str, Glossary], source: str) -> dict[str, Terms]:
    sieve = _Sieve({entry.source for glossary in glossaries.values() for entry in glossary}, source)
    return {name: Terms(glossary, (source, name), sieve) for name, glossary in glossaries.items()}


def _shared(project: Project, name: str, warn: Callable[[str], None]) -> dict[str, Glossary]:
    """A glossary need not have every language, but it must say which it has."""
    settings, found, errors = project.settings, {}, {}
    for language, target in settings.targets.items():
        try:
            path = project.path(name.replace(LANGUAGE, target.code or language))
            found[language] = Glossary.load(path, source=settings.source, target=language)
        except InputError as error:
            errors[language] = error
    if not found:
        raise next(iter(errors.values()))
    for language, reason in errors.items():
        warn(f"{reason}; {language} goes without this glossary")
    entries = [list(glossary) for glossary in found.values()]
    is_same = len(set(map(base, found))) > 1 and all(one == entries[0] for one in entries) and LANGUAGE not in name
    if is_same and not all(entry.do_not_translate for entry in entries[0]):
        try:
            Glossary.load(project.path(name), source=settings.source, target=_NO_PROJECTS_LANGUAGE)
        except InputError:
            return found
        cause = "doesn't say which language it is for; give it a header, or name it under [languages.CODE]"
        raise InputError(cause, project.path(name))
    return found
