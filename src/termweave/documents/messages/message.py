"""A program's string as segments, one for each branch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import WriteContext
from termweave.documents.core.inline import merge, split_texts
from termweave.documents.messages import icu, plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.placeholders import scan, with_count
from termweave.documents.messages.wording import Wording
from termweave.text.markup import Code, Marked, Role, flatten

_STAND_IN = "\ufffc"  # takes the place of a format's own code while the text is parsed
# A new form is a copy of "other", so each level of plurals multiplies the text. Outer levels fall back on "other".
_DEEPEST_COPIED_PLURAL = 2


@dataclass(frozen=True, slots=True)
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
    branches: tuple[tuple[str, Wording], ...] = ()  # each with its selector and opening brace
    closing: str = ""
    guesses: tuple[str, ...] = ()


class Message:
    """`source` and `target` hold the string with its format's escapes undone, and the format's own codes.

    `plural` is the general plural's wording, for a singular that must show its count. Raises InputError for malformed
    ICU branches.
    """

    def __init__(
        self,
        source: Marked,
        origin: Origin,
        target: Marked | None = None,
        draft: bool = False,
        plural: Marked | None = None,
    ) -> None:
        try:
            parsed = _Parsed(source, origin.dialect, origin.buffer.options.target, plural)
        except ValueError as error:
            raise origin.buffer.error(f"malformed ICU message: {error}", origin.offset) from error
        self._root = parsed.wordings[""]
        self._is_wanted = target is None or origin.buffer.options.overwrite
        targets = _targets(target, origin.dialect) if target is not None else {}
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
        return merge(_expand(self._root, context))

    def text(self, context: WriteContext) -> str:
        return flatten(self.parts(context))


def _targets(target: Marked, dialect: Dialect) -> dict[str, Marked]:
    try:
        return {path: wording.text for path, wording in _Parsed(target, dialect, None).wordings.items()}
    except ValueError:  # an existing translation is kept, whatever its faults
        return {}


def _expand(wording: Wording, context: WriteContext) -> Iterator[str | Code]:
    for part in wording.translated(context):
        if not isinstance(part, _Argument):
            yield part
            continue
        yield part.opening
        for selector, inner in part.branches:
            yield from (selector, *_expand(inner, context), "}")
        yield part.closing
        plurals.warn_of_guesses(context, [inner.segment for _, inner in part.branches if inner.segment], part.guesses)


class _Parsed:
    """A message's wordings by their path, such as "/0/one": the branch "one" of its first argument."""

    def __init__(self, parts: Marked, dialect: Dialect, language: str | None, plural: Marked | None = None) -> None:
        pieces = [part if isinstance(part, str) else _STAND_IN for part in parts]
        offsets = accumulate(map(len, pieces), initial=0)
        self._codes = {offset: part for offset, part in zip(offsets, parts, strict=False) if isinstance(part, Code)}
        self._text = "".join(pieces)
        body = icu.parse(self._text)
        self._dialect = replace(dialect, icu=True) if body.choices else dialect
        self._language = language
        self.wordings: dict[str, Wording] = {}
        scanned = self._scan(body, "", False)
        if plural is not None:
            scanned = with_count(scanned, split_texts(plural, lambda text: scan(text, dialect)))
        self.wordings = {"": Wording(scanned, self._dialect)} | self.wordings

    def _scan(self, body: icu.Body, path: str, in_plural: bool) -> Marked:
        parts: list[str | Code] = []
        position = body.start
        for number, choice in enumerate(body.choices):
            parts += [*self._slice(position, choice.start), self._argument(choice, f"{path}/{number}", in_plural)]
            position = choice.end
        parts += self._slice(position, body.end)
        return split_texts(merge(parts), lambda text: scan(text, self._dialect, in_plural))

    def _slice(self, start: int, end: int) -> list[str | Code]:
        if not self._codes:
            return [self._text[start:end]]
        return [self._codes.get(offset, self._text[offset]) for offset in range(start, end)]

    def _argument(self, choice: icu.Choice, path: str, in_plural: bool) -> Code:
        in_plural = in_plural or choice.kind != "select"
        forms = self._forms(choice)
        branches: list[tuple[str, icu.Branch]] = []
        for branch in choice.branches:
            if branch.selector == "other":
                branches += [(form.category, branch) for form in forms.values() if form.origin != form.category]
            if not forms or branch.selector in forms or branch.selector not in plurals.CATEGORIES:
                branches.append((branch.selector, branch))
        used = {branch.selector: branch.body for _, branch in branches}
        scanned = {name: self._scan(body, f"{path}/{name}", in_plural) for name, body in used.items()}
        if choice.kind == "plural" and "one" in forms and forms["one"].needs_count:
            scanned["one"] = with_count(scanned["one"], scanned["other"])
        for name, parts in scanned.items():
            self.wordings[f"{path}/{name}"] = Wording(parts, self._dialect, in_plural)
        return _Argument(
            f"{choice.opening} …}}",
            Role.WORD,
            opening=choice.opening,
            branches=tuple(
                (f"{branch.before}{name}{branch.after}{{", self.wordings[f"{path}/{branch.selector}"])
                for name, branch in branches
            ),
            closing=choice.closing,
            guesses=tuple(form.category for form in forms.values() if form.is_guess),
        )

    def _forms(self, choice: icu.Choice) -> dict[str, plurals.Form]:
        """The target's plural forms; none where the branches stay as they are."""
        present = {branch.selector for branch in choice.branches}
        if choice.kind == "select" or "other" not in present or choice.plural_depth > _DEEPEST_COPIED_PLURAL:
            return {}
        if self._codes and _STAND_IN in self._text[choice.start : choice.end]:  # a copy would repeat an element's id
            return {}
        forms = plurals.forms(self._language, present, choice.kind == "selectordinal")
        # Flutter reads "=1" as "one", so the two must not stand side by side without need.
        redundant = [form for form in forms if "=1" in present and form.origin == "other" and 0 < len(form.numbers) < 3]
        return {form.category: form for form in forms if form.category != "one" or form not in redundant}
