"""An upload beside its translation, in the units of `sync`, with the checks of `check`."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from termweave.documents.core.inline import codes_of
from termweave.documents.registry import format_of
from termweave.documents.units import rewriting
from termweave.documents.units.comparing import faults, variants
from termweave.documents.units.reading import Reader, Texts, Unit, UnitFile
from termweave.projects.check import name_of, term_faults
from termweave.projects.drafting import Drafter, notices_of
from termweave.projects.paragraphs import pair_paragraphs
from termweave.projects.review.rows import sources_of
from termweave.projects.settings import Target
from termweave.projects.terms import Terms
from termweave.projects.tracking import Item
from termweave.server.catalogue import Pair
from termweave.text.markup import Marked, Role, flatten
from termweave.text.protected import placeholders
from termweave.translation.checking import check
from termweave.translation.documents import TranslatedDocument
from termweave.translation.memory import TranslationMemory
from termweave.translation.results import Notice, Term
from termweave.translation.translator import Translator

UNWRITABLE = "unwritable"  # the kind of a fault that keeps a text out of the file
_STYLES = ("<b>", "<i>", "<u>", "<sub>", "<sup>")


class Text(NamedTuple):
    """One text of a unit, such as a plural form."""

    place: str
    source: str
    codes: list[str]  # the source's placeholders and tags
    translation: str
    was_uploaded: bool  # the upload held this translation already


class Draft(NamedTuple):
    texts: Texts
    notices: list[Notice]


class Bitext:
    """Units are known by their number in `units`."""

    def __init__(self, name: str, pair: Pair, upload: bytes, translation: bytes) -> None:
        self._pair = pair
        self._reader = Reader(name, str(format_of(name)), {"source": pair[0]})
        self._source = self._reader.read(upload)
        self._is_bilingual = self._source.document.bilingual
        if self._is_bilingual:  # the language decides which translations it holds
            self._source = self._reader.read(upload, pair[1])
        self._target = self._read_translation(translation)
        self.units = list(self._paired(self._target).items())
        self.size = sum(len(buffer.text) for buffer in self._source.document.buffers.values())

    def texts(self, number: int) -> Iterator[Text]:
        source, target = self.units[number]
        name = name_of(source)
        if source.block or source.texts[0] in source.key.split("\4"):  # in gettext, the key is the text
            place = source.segments[0].place.removeprefix("word/document.xml, ")
            name = place if source.part else f"line {source.line}"
        codes = {code.raw for one in variants(source, target, self._target) for code in codes_of(one.source)}
        for (label, original), translation in zip(self._sources(number), target.targets, strict=False):
            text = flatten(original)
            own = {code for code in codes if code in text} | {text[slice(*span)] for span, _ in placeholders(text)}
            was_uploaded = self._is_bilingual and bool(translation) and translation in source.targets
            shown = translation.replace("\r\n", "\n")
            yield Text(f"{name} {label}".strip(), text, sorted(filter(str.strip, own)), shown, was_uploaded)

    def sources(self, number: int) -> list[str]:
        return [flatten(original) for _, original in self._sources(number)]

    def notices(self, translated: TranslatedDocument) -> list[list[Notice]]:
        """For each unit, what the translator said of its segments."""
        divided = UnitFile(self._reader, self._source.data, translated.document, {})
        results = {
            (unit.part, unit.start): [translated.results[one] for one in unit.segments if one in translated.results]
            for unit in divided.units
        }
        found = (results.get((source.part, source.start), ()) for source, _ in self.units)
        return [list(dict.fromkeys(notice for result in own for notice in notices_of(result))) for own in found]

    def faults(self, number: int, texts: Sequence[str], terms: Terms) -> list[Notice]:
        source, target, file = *self.units[number], self._target
        if cause := self.obstacle(number, texts):
            return [Notice(UNWRITABLE, cause)]
        edited = rewriting.as_rewritten(file, target, self._retyped(number, texts), source)
        found = faults(source, edited, file, self._pair[1])
        if not terms.are_plainly_kept(source, edited.targets):
            found += term_faults(source, edited, file, terms)
        return [Notice(*fault) for fault in dict.fromkeys(found)]

    def lookalikes(self, number: int) -> list[Notice]:
        """An Office file's tags don't show their link or their footnote, so only their order tells them apart."""
        segments = self.units[number][1].segments if self._target.is_archive else ()
        codes = (code for one in segments for code in codes_of(one.text) if code.role not in (Role.CLOSE, Role.BREAK))
        counts = Counter(code.raw for code in codes if code.raw.startswith("<") and code.raw not in _STYLES)
        message = "the {} {} look alike but differ; keep them in the order of the machine's translation"
        return [Notice("tag-order", message.format(count, raw)) for raw, count in counts.items() if count > 1]

    def obstacle(self, number: int, texts: Sequence[str]) -> str | None:
        source, target = self.units[number]
        return rewriting.obstacle(self._target, target, self._retyped(number, texts), source)

    def terms(self, number: int, texts: Sequence[str], terms: Terms) -> list[tuple[Term, ...]]:
        """For each text, where its terms stand on both sides."""
        if not terms.may_apply(self.units[number][0]):
            return [()] * len(texts)
        found = []
        for (_, original), text in zip(self._sources(number), texts, strict=False):
            codes = codes_of(original)
            translation = rewriting.with_codes(text, codes) if codes else text
            found.append(check(original if codes else flatten(original), translation, terms.glossary, self._pair).terms)
        return found

    def write(self, texts: Mapping[int, Sequence[str]], confirmed: Collection[int]) -> bytes:
        """The translation with these texts. A bilingual file says which of its units are confirmed."""
        changes = ((self.units[n][1], self._retyped(n, own), self.units[n][0]) for n, own in texts.items())
        data = rewriting.rewrite(self._target, changes)
        if not self._is_bilingual:
            return data
        file = self._read_translation(data)
        drafts = {file.by_key[source.key]: number not in confirmed for number, (source, _) in enumerate(self.units)}
        return rewriting.mark(file, {unit: is_draft for unit, is_draft in drafts.items() if unit.is_translated})

    def draft(
        self, numbers: Collection[int], translator: Translator, terms: Terms, formality: str | None
    ) -> dict[int, Draft]:
        """New translations of these units, and of those that share a sentence with them."""
        target, memory = Target(self._pair[1], formality=formality), TranslationMemory((), *self._pair)
        drafter = Drafter(target, terms, lambda: translator, lambda: memory, frozenset)
        items = {number: Item(self.units[number][0]) for number in self._whole_sentences(numbers)}
        divided, context = drafter.draft(self._source, [(item, item.source) for item in items.values()])
        drafted = self._paired(self._read_translation(divided.document.render(context)))
        return {
            number: Draft(
                tuple(text.replace("\r\n", "\n") for text in drafted[item.source].targets)
                if item.source in drafted
                else (),
                [Notice(*warning.split(": ", 1)) for warning in item.warnings],
            )
            for number, item in items.items()
        }

    def _whole_sentences(self, numbers: Collection[int]) -> Collection[int]:
        """In subtitles, a sentence runs across cues."""
        if not self._source.document.regroups:
            return numbers
        joined = self._reader.read(self._source.data, divided=range(self.size))
        sentences = {unit.start: set(unit.segments) for unit in joined.units}
        wanted = {sentence for number in numbers for sentence in sentences[self.units[number][0].start]}
        return [number for number, (source, _) in enumerate(self.units) if sentences[source.start] & wanted]

    def _read_translation(self, data: bytes) -> UnitFile:
        language = self._pair[0 if self._is_bilingual else 1]
        reader = Reader(self._reader.name, self._reader.format, {"source": language})
        return reader.read(data, self._pair[1], source=self._source)

    def _paired(self, file: UnitFile) -> dict[Unit, Unit]:
        if file.is_prose:
            pairs = pair_paragraphs(self._source.units, file.units)
        else:
            pairs = [(unit, file.by_key[key]) for key, unit in self._source.by_key.items() if key in file.by_key]
        return {source: target for source, target in pairs if source.segments and target.segments}

    def _sources(self, number: int) -> Iterator[tuple[str, Marked]]:
        return sources_of(*self.units[number], self._is_bilingual)

    def _retyped(self, number: int, texts: Sequence[str]) -> list[str]:
        source, target = self.units[number]
        return [rewriting.retyped(text, old, source) for text, old in zip(texts, target.targets, strict=False)]
