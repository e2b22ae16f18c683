"""A program's string as segments, one for each branch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.inline import TAG, merge, split, split_texts
from termweave.documents.messages import plurals
from termweave.documents.messages.branches import Body, Choice, Grammar
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import icu
from termweave.documents.messages.placeholders import Literal, scan, with_count
from termweave.documents.messages.wording import Wording
from termweave.text.markup import Code, Marked, Role, flatten

_TAG = re.compile(TAG)
_STAND_IN = "\ufffc"  # takes the place of a format's own code while the text is parsed
# A new form is a copy of "other", so each level of plurals multiplies the text. Outer levels fall back on "other".
_DEEPEST_COPIED_PLURAL = 2


@dataclass(slots=True)
class Origin:
    """Where a string stands, and how it is to be read."""

    buffer: SourceBuffer
    offset: int
    key: str
    dialect: Dialect
    label: str = ""  # names it for people


@dataclass(frozen=True, slots=True, eq=False)
class _Argument(Code):
    """A plural or select argument, which stands in the text around it as a word does."""

    opening: str = ""
    branches: tuple[tuple[str, Wording, str], ...] = ()  # each with what stands before and after it
    closing: str = ""
    guesses: tuple[str, ...] = ()


class Message:
    """`source` and `target` hold the string with its format's escapes undone, and the format's own codes.

    `plural` is the general plural's wording, for a singular that must show its count. Raises InputError for malformed
    branches.
    """

    def __init__(
        self,
        source: Marked,
        origin: Origin,
        target: Marked | None = None,
        draft: bool = False,
        plural: Marked | None = None,
    ) -> None:
        divided = origin.buffer.options.divided
        self._root: Wording | None = None
        if divided is not None and origin.offset not in divided:
            self.segments = [Segment(source, origin.label, origin.key, target, draft, origin.dialect)]
            origin.buffer.add_segments(origin.offset, self.segments)
            return
        try:
            parsed = _Parsed(source, origin.dialect, origin.buffer.options.target, plural)
        except ValueError as error:
            raise origin.buffer.error(str(error), origin.offset) from error
        self._root = parsed.wordings[""]
        self._is_wanted = target is None or origin.buffer.options.overwrite
        targets = branches_of(target, origin.dialect) if target is not None else {}
        for path, wording in parsed.wordings.items():
            existing = targets.get(path) or targets.get(f"{path.rpartition('/')[0]}/other") or target
            label = origin.label + "".join(f" [{selector}]" for selector in path.split("/")[2::2])
            wording.add_segment(origin.buffer.place(origin.offset, label.strip()), origin.key + path, existing, draft)
        self.segments = [wording.segment for wording in parsed.wordings.values() if wording.segment]
        origin.buffer.add_segments(origin.offset, self.segments)

    def is_translated(self, context: WriteContext) -> bool:
        return any(segment in context.translations for segment in self.segments)

    def is_filled(self, context: WriteContext) -> bool:
        """Whether to write a target: a string without words, such as "%s: %s", is its own translation."""
        return self.is_translated(context) if self.segments else self._is_wanted and bool(context.translations)

    def parts(self, context: WriteContext) -> Marked:
        """The translation, for its format to escape. What has no translation stands as in the source."""
        if self._root is None:
            whole = context.translations.get(self.segments[0], self.segments[0].text)
            return split_texts(whole, lambda text: split(_TAG, text, lambda tag: Literal(tag[0], Role.WORD)))
        return merge(_expand(self._root, context))

    def text(self, context: WriteContext) -> str:
        return flatten(self.parts(context))


def wordings_of(parts: Marked, dialect: Dialect) -> dict[str, Wording]:
    """By the path of their branch. Raises ValueError, with the cause, for malformed branches."""
    return _Parsed(parts, dialect, None).wordings


def branches_of(target: Marked, dialect: Dialect) -> dict[str, Marked]:
    """The text of each branch of a translation, by its path."""
    try:
        return {path: wording.text for path, wording in wordings_of(target, dialect).items()}
    except ValueError:  # an existing translation is kept, whatever its faults
        return {}


def _expand(wording: Wording, context: WriteContext) -> Iterator[str | Code]:
    for part in wording.translated(context):
        if not isinstance(part, _Argument):
            yield part
            continue
        yield part.opening
        for before, inner, after in part.branches:
            yield from (before, *_expand(inner, context), after)
        yield part.closing
        segments = [inner.segment for _, inner, _ in part.branches if inner.segment]
        plurals.warn_of_guesses(context, segments, part.guesses)


def _parse(text: str, dialect: Dialect) -> tuple[Grammar, Body]:
    for grammar in (icu.GRAMMAR, *dialect.grammars):  # ICU's choices can't be mistaken, so they are read in any file
        if body := grammar.parse(text):
            return grammar, body
    return icu.GRAMMAR, Body(0, len(text), ())


class _Parsed:
    """A message's wordings by their path, such as "/0/one": the branch "one" of its first argument."""

    def __init__(self, parts: Marked, dialect: Dialect, language: str | None, plural: Marked | None = None) -> None:
        pieces = [part if isinstance(part, str) else _STAND_IN for part in parts]
        offsets = accumulate(map(len, pieces), initial=0)
        self._codes = {offset: part for offset, part in zip(offsets, parts, strict=False) if isinstance(part, Code)}
        self._text = "".join(pieces)
        self._grammar, body = _parse(self._text, dialect)
        self._dialect = Dialect(braces="icu") | dialect if body.choices and self._grammar.quotes else dialect
        self._language = language
        self.wordings: dict[str, Wording] = {}
        scanned = self._scan(body, "", False)
        if plural is not None:
            scanned = with_count(scanned, split_texts(plural, lambda text: scan(text, dialect)))
        self.wordings = {"": Wording(scanned, self._dialect)} | self.wordings

    def _scan(self, body: Body, path: str, in_plural: bool) -> Marked:
        parts: list[str | Code] = []
        position = body.start
        for number, choice in enumerate(body.choices):
            parts += [*self._slice(position, choice.start), self._argument(choice, f"{path}/{number}", in_plural)]
            position = choice.end
        parts += self._slice(position, body.end)
        dialect = self._dialect | icu.IN_PLURAL if in_plural else self._dialect
        return split_texts(merge(parts), lambda text: scan(text, dialect))

    def _slice(self, start: int, end: int) -> list[str | Code]:
        if not self._codes:
            return [self._text[start:end]]
        return [self._codes.get(offset, self._text[offset]) for offset in range(start, end)]

    def _argument(self, choice: Choice, path: str, in_plural: bool) -> Code:
        in_plural = in_plural or choice.kind in ("plural", "selectordinal")
        branches, forms = [(branch.opening, branch) for branch in choice.branches], list[plurals.Form]()
        if self._may_copy(choice):
            branches, forms = plurals.arrange(choice, self._language, self._dialect.exact_is_category)
        used = {branch.selector: branch.body for _, branch in branches}
        scanned = {name: self._scan(body, f"{path}/{name}", in_plural) for name, body in used.items()}
        for form in forms:
            if form.needs_count and choice.kind != "selectordinal":
                scanned[form.origin] = with_count(scanned[form.origin], scanned["other"])
        for name, parts in scanned.items():
            self.wordings[f"{path}/{name}"] = Wording(parts, self._dialect, in_plural)
        separator, end = self._grammar.separator, self._grammar.branch_end
        return _Argument(
            f"{choice.opening} …{choice.closing.strip()}",
            Role.WORD,
            opening=choice.opening,
            branches=tuple(
                (separator * (number > 0) + opening, self.wordings[f"{path}/{branch.selector}"], end)
                for number, (opening, branch) in enumerate(branches)
            ),
            closing=choice.closing,
            guesses=tuple(form.category for form in forms if form.is_guess),
        )

    def _may_copy(self, choice: Choice) -> bool:
        """Whether the choice may gain and lose plural forms. A copy of an element would repeat its id."""
        if choice.kind == "select" or choice.plural_depth > _DEEPEST_COPIED_PLURAL:
            return False
        holds_elements = self._codes and _STAND_IN in self._text[choice.start : choice.end]
        return not holds_elements and any(branch.selector == "other" for branch in choice.branches)
