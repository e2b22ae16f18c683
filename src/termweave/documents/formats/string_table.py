"""What the formats share that hold one language's strings by key."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.outline import Span
from termweave.documents.messages import plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.message import Message, Origin

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class StringTable:
    buffer: SourceBuffer
    dialect: Dialect

    def add(self, key: str, text: str, value: Span, spell: Callable[[str], str], plural: str | None = None) -> Message:
        """A string whose translation, as `spell` writes it, replaces `value`. See Message for `plural`."""
        origin = Origin(self.buffer, value[0], key, self.dialect, key)
        message = Message((text,), origin, plural=None if plural is None else (plural,))
        self.buffer.edit(
            *value, lambda context: spell(message.text(context)) if message.is_translated(context) else None
        )
        return message


class Plural:
    """The forms of one string, each under its category, and those that the target language needs beside them."""

    def __init__(self, buffer: SourceBuffer, present: Collection[str], ordinal: bool = False) -> None:
        self._buffer = buffer
        self._is_ordinal = ordinal
        language = buffer.options.target if "other" in present else None
        self.forms = {form.category: form for form in plurals.forms(language, present, ordinal)}

    def needs_count(self, category: str) -> bool:
        return not self._is_ordinal and category in self.forms and self.forms[category].needs_count

    def add_missing(
        self, segments: Collection[Segment], start: int, label: str, value: Span, separator: str = ""
    ) -> None:
        """Before the general form, at `start`, copy it for each category that the source lacks.

        A copy is `label` with its category in place of "other", the translation of `value`, and `separator`.
        """
        added = [form for form in self.forms.values() if form.origin != form.category]

        def write(context: WriteContext) -> str | None:
            if not is_written(segments, context):
                return None
            plurals.warn_of_guesses(context, segments, [form.category for form in added if form.is_guess])
            text = self._buffer.copy(context, *value) + separator + self._buffer.indent_before(start)
            return "".join(label.replace("other", form.category) + text for form in added)

        if added:
            self._buffer.edit(start, start, write)


def is_written(segments: Collection[Segment], context: WriteContext) -> bool:
    """Whether a string is translated. One without words, such as "%d", is its own translation."""
    return any(segment in context.translations for segment in segments) if segments else bool(context.translations)


def join_surrogates(buffer: SourceBuffer, text: str, offset: int) -> str:
    """Escapes spell a character beyond U+FFFF in two halves."""
    if not _SURROGATE.search(text):
        return text
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError as error:
        raise buffer.error("a \\u escape is half of a surrogate pair", offset) from error
