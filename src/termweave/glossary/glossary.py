"""A glossary, and finding its entries in a source text."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.entries import Entry, Match, check_length
from termweave.languages import Language, language_of
from termweave.languages.grammar import Use
from termweave.languages.tokens import Token, takes_any_case, tokenise, words
from termweave.text.protected import splits_code

Targets = str | Sequence[str]


class _Layer:
    """Entries by their case-folded words. With the set of those keys' beginnings, that is a trie."""

    __slots__ = ("banned", "beginnings", "entries")

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries: dict[str, list[Entry]] = {}
        self.beginnings: set[str] = set()
        self.banned: list[Entry] = []
        for entry in entries:
            if not entry.source:
                self.banned.append(entry)
                continue
            key = key_of(entry.source)
            self.entries.setdefault(key, []).append(entry)
            while (key := key.rpartition(" ")[0]) and key not in self.beginnings:
                self.beginnings.add(key)
        self.entries |= {key: merged(same) for key, same in self.entries.items() if len(same) > 1}

    def revised(self, sources: Collection[str], entries: Iterable[Entry]) -> "_Layer":
        keys = set(map(key_of, sources))
        kept = [entry for key in keys for entry in self.entries.get(key, ())] + self.banned
        layer = _Layer([*(entry for entry in kept if entry.source not in sources), *entries])
        others = self.entries.copy()
        for key in keys:
            others.pop(key, None)
        others.update(layer.entries)
        layer.entries, layer.beginnings = others, self.beginnings | layer.beginnings  # a spare beginning does no harm
        return layer

    def walk(self, readings: list[frozenset[str]], first: int) -> Iterator[tuple[int, list[Entry]]]:
        """The entries that may begin at token `first`, each with its last token."""
        keys: Iterable[str] = readings[first]
        for last in range(first, len(readings)):
            if last > first:
                keys = [f"{key} {word}" for key in keys for word in readings[last]]
            if found := self.entries.keys() & keys:
                yield last, [entry for key in sorted(found) for entry in self.entries[key]]
            if not (keys := self.beginnings.intersection(keys)):
                return


class _Candidate(NamedTuple):
    rank: tuple[int, ...]  # the lowest wins
    first: int
    last: int
    match: Match


class Glossary:
    """Terms and their translations. It never changes once made, so threads can share it."""

    __slots__ = ("_layers",)

    def __init__(self, entries: Mapping[str, Targets] | Iterable[Entry | Sequence[Targets]] = ()) -> None:
        """From `{source: target}`, pairs or entries. A source that is given again gains accepted targets."""
        items = entries.items() if isinstance(entries, Mapping) else entries
        self._layers: tuple[_Layer, ...] = (_Layer(map(_as_entry, items)),)

    @classmethod
    def load(cls, path: StrPath, *, source: str, target: str, encoding: str | None = None) -> "Glossary":
        """Read one language pair from a CSV, TSV, OmegaT, XLSX or TBX file. `encoding` is for one not in Unicode."""
        from termweave.glossary.readers.reading import read_entries

        glossary = cls()
        glossary._layers = (_Layer(read_entries(path, source, target, encoding)),)
        return glossary

    @classmethod
    def layered(cls, *glossaries: "Glossary | None") -> "Glossary":
        """The glossaries as one, without copying them. Where entries conflict, the later glossary wins."""
        combined = cls()
        combined._layers = tuple(layer for glossary in glossaries if glossary for layer in glossary._layers)
        return combined

    @property
    def banned(self) -> tuple[Entry, ...]:
        """The entries without a source, whose forbidden terms no translation may hold."""
        return tuple(entry for layer in self._layers for entry in layer.banned)

    def __iter__(self) -> Iterator[Entry]:
        for index, layer in enumerate(self._layers):
            later = self._layers[index + 1 :]
            for key, entries in layer.entries.items():
                overruled = {_identity(entry) for other in later for entry in other.entries.get(key, ())}
                yield from (entry for entry in entries if _identity(entry) not in overruled)
            yield from layer.banned

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return any(layer.entries or layer.banned for layer in self._layers)

    def __repr__(self) -> str:
        return f"<Glossary of {len(self)} entries>"

    def match(self, text: str, language: str, target: str = "und") -> list[Match]:
        """Every occurrence of an entry, in order. Of those that overlap, the longest wins.

        With the `target` language, an entry that names no part of speech has that of its targets.
        """
        if not self:
            return []
        taken: dict[int, _Candidate] = {}
        candidates = self._candidates(text, language_of(language), language_of(target))
        for candidate in sorted(candidates, key=lambda candidate: candidate.rank):
            places = range(candidate.first, candidate.last + 1)
            if not any(place in taken for place in places):
                taken.update(dict.fromkeys(places, candidate))
            elif (winner := taken.get(candidate.first)) and winner[1:3] == candidate[1:3]:
                taken[winner.first] = winner._replace(match=_complete(winner.match, candidate.match.entry))
        return [candidate.match for place, candidate in sorted(taken.items()) if place == candidate.first]

    def _candidates(self, text: str, language: Language, target: Language) -> Iterator[_Candidate]:
        tokens = tokenise(text)
        texts = [token.text for token in tokens]
        readings = [language.readings_at(tokens, index) for index in range(len(tokens))]
        for depth, layer in enumerate(reversed(self._layers)):
            for first in range(len(tokens)):
                for last, entries in layer.walk(readings, first):
                    if _follows_letter_and_hyphen(text, tokens, first):
                        continue
                    start, end, written = tokens[first].start, tokens[last].end, texts[first : last + 1]
                    for entry in () if splits_code(text, start, end) else entries:
                        term = words(entry.source)
                        if not language.has_edges(term, tokens, first, last):
                            continue
                        inflected = " ".join(term).casefold() != " ".join(written).casefold()
                        if not _fits(entry, term, written, inflected, language):
                            continue
                        wanted, use = entry.use_in(target), language.use_of(texts, first, last, inflected)
                        if wanted is Use.VERB and not inflected and text[end : end + 1] == "-":  # "add-on"
                            continue
                        clashes = {wanted, use} == {Use.NOUN, Use.VERB} and (entry.part_of_speech or first == last)
                        if clashes and not entry.part_of_speech and first and written[0].istitle():
                            clashes, use = False, Use.UNKNOWN  # the name of a button: "Click Apply"
                        # After a content word, a noun is only a guess, too weak to overrule an entry that names none.
                        is_guess = use is Use.NOUN and first and texts[first - 1].lower() not in language.function_words
                        if clashes and (entry.part_of_speech or not is_guess):
                            continue
                        use = Use.UNCLEAR if clashes else use
                        doubtful = bool(clashes) or _is_doubtful(entry, entries, use, first == last)
                        rank = (first - last, start - end, first, depth, inflected, doubtful, term != written)
                        yield _Candidate(rank, first, last, Match(entry, start, end, inflected, doubtful, use))


def key_of(source: str) -> str:
    """Source terms with the same key may match the same words."""
    return " ".join(words(source)).casefold()


def beyond(base: Glossary, layered: Glossary | None) -> Glossary:
    """What `Glossary.layered` has put on top of `base`."""
    glossary = Glossary.layered(layered)
    glossary._layers = tuple(layer for layer in glossary._layers if layer not in base._layers)
    return glossary


def revised(glossary: Glossary, sources: Collection[str], entries: Iterable[Entry]) -> Glossary:
    """A copy of an unlayered glossary, in which `entries` are all that these source terms have.

    Only those are indexed again, which takes a small share of the time that a new glossary would.
    """
    [layer], copy = glossary._layers, Glossary()
    copy._layers = (layer.revised(sources, entries),)
    return copy


def duplicates(entries: Sequence[Entry]) -> list[bool]:
    """For each of the entries with one key, whether another is for the same term and part of speech."""
    claims = [_claims(entry) for entry in entries]
    counts = Counter(claim for own in claims for claim in own)
    by_kind = Counter(
        (claim, entry.part_of_speech) for entry, own in zip(entries, claims, strict=True) for claim in own
    )

    def rivals(claim: tuple[str, ...], kind: str | None) -> int:
        return by_kind[claim, kind] + by_kind[claim, None] if kind else counts[claim]

    return [
        any(rivals(claim, entry.part_of_speech) > 1 for claim in own)
        for entry, own in zip(entries, claims, strict=True)
    ]


def _claims(entry: Entry) -> set[tuple[str, ...]]:
    """What an entry applies to: its words as written, and perhaps, as (), those words in any case."""
    if not entry.source:
        return {("", term) for term in entry.forbidden}
    written = tuple(words(entry.source))
    return {written} if _matches_only_as_written(entry) else {written, ()}


def _matches_only_as_written(entry: Entry) -> bool:
    return not takes_any_case(entry.source) or (entry.do_not_translate and entry.source != entry.source.lower())


def _is_doubtful(entry: Entry, entries: list[Entry], use: Use, is_one_word: bool) -> bool:
    has_rivals = any(other.part_of_speech not in (None, entry.part_of_speech) for other in entries)
    is_open = (use is Use.UNCLEAR and is_one_word) or (use is Use.UNKNOWN and has_rivals)
    return is_open and entry.use in (Use.NOUN, Use.VERB)


def _fits(entry: Entry, term: list[str], written: list[str], inflected: bool, language: Language) -> bool:
    if _matches_only_as_written(entry):
        return term == written
    if language.capitalises_nouns and _is_noun_in_small_letters(entry, " ".join(written), language):
        return False
    # A target with a capital that its source lacks is a noun, in a language that capitalises them.
    is_noun = entry.source.islower() and any(target[:1].isupper() for target in entry.targets)
    return not inflected or language.is_form_of(term, written, is_noun)


def _is_noun_in_small_letters(entry: Entry, written: str, language: Language) -> bool:
    """That is another word: "junge" is no "Junge". A capital on both sides may be only the glossary's style."""
    has_capital = entry.source[0].isupper() and all(target[0].islower() for target in entry.targets)
    is_other_word = has_capital and written.islower() and language.listed(written) is not None
    return is_other_word and language.part_of_speech(entry.source) is Use.NOUN


def _follows_letter_and_hyphen(text: str, tokens: list[Token], index: int) -> bool:
    """The "mail" of "e-mail" is no word of its own."""
    if not index or len((previous := tokens[index - 1]).text) > 1:
        return False
    return previous.text.isascii() and previous.text.isalpha() and text[previous.end : tokens[index].start] == "-"


def _complete(match: Match, loser: Entry) -> Match:
    """An entry that only forbids takes its targets from the one that it won against."""
    if match.entry.targets:
        return match
    targets = tuple(target for target in loser.targets if target not in match.entry.forbidden)
    return replace(match, entry=replace(match.entry, targets=targets, exact=loser.exact))


def _identity(entry: Entry) -> tuple[str, str | None]:
    return entry.source, entry.part_of_speech


def merged(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each source and part of speech. What one sense of a word forbids, another may accept."""
    groups: dict[tuple[str, str | None], list[Entry]] = {}
    for entry in entries:
        groups.setdefault(_identity(entry), []).append(entry)

    def merge(same: list[Entry]) -> Entry:
        targets = dict.fromkeys(target for entry in same for target in entry.targets)
        forbidden = dict.fromkeys(term for entry in same for term in entry.forbidden if term not in targets)
        exact, note = any(entry.exact for entry in same), next((entry.note for entry in same if entry.note), "")
        gender = next((entry.gender for entry in same if entry.gender and entry.targets[:1] == (*targets,)[:1]), None)
        return replace(same[0], targets=(*targets,), forbidden=(*forbidden,), exact=exact, note=note, gender=gender)

    return [merge(same) if len(same) > 1 else same[0] for same in groups.values()]


def _as_entry(item: Entry | Sequence[Targets]) -> Entry:
    match item:
        case Entry():
            entry = item
        case [str(source), str(target)] if source.strip() and target.strip():
            entry = Entry(source.strip(), (target.strip(),))
        case [str(source), [*targets]] if source.strip() and targets and all(map(_is_term, targets)):
            entry = Entry(source.strip(), tuple(target.strip() for target in targets))
        case _:
            raise InputError(f"a glossary entry must be a source term and its target, not {item!r:.80}")
    return check_length(entry)


def _is_term(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
