"""One wording of a message: as plain text for the translator, and back in the program's syntax."""

import html
import re

from termweave.documents.core.buffer import spellings
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.inline import ENTITY, codes_of, has_words, map_text, merge, nest, texts_of, trim
from termweave.documents.messages import accelerators
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import icu
from termweave.documents.messages.placeholders import Literal, keep_arguments_in_order, mark_movable
from termweave.text.markup import Marked, Role

_ENTITY = re.compile(ENTITY)
_TAG_START = re.compile(r"<(?=[\w/!])")


class Wording:
    def __init__(self, scanned: Marked, dialect: Dialect, in_plural: bool = False) -> None:
        self.source = nest(scanned, Role.WORD)
        self.segment: Segment | None = None
        self._dialect = dialect
        self._in_plural = in_plural
        self._head, core, self._tail = trim(self.source)
        literals = [code for code in codes_of(self.source) if isinstance(code, Literal)]
        words = " ".join(texts_of(core))
        has_argument = any(icu.ARGUMENT.match(code.raw) for code in literals)
        self._is_icu = dialect.braces == "icu" or (has_argument and not dialect.braces)
        self._escapes = [escape for escape in dialect.escapes if not re.search(escape[0], words)]
        self._has_tags = any(code.raw.startswith("<") and code.role is not Role.WORD for code in literals)
        self._entities = spellings(_ENTITY, words, html.unescape)
        core, self._access_key = accelerators.remove(core, dialect)
        is_printf = dialect.printf or "%%" in words or any(code.name == "printf" for code in literals)
        wants_two = dialect.doubles_apostrophes and (has_argument or dialect.braces == "icu") and "'" not in words
        self._doubled = (  # the signs that this string writes twice to mean themselves
            "%" * (is_printf and "%" not in words.replace("%%", ""))
            + "{}" * (dialect.braces == "doubled")
            + "'" * (self._is_icu and (wants_two or "''" in words))
            + self._access_key[:1]
        )
        self.text = mark_movable(map_text(core, self._unescape), dialect)

    @property
    def whole(self) -> Marked:
        """The text with the white space and codes around it."""
        return (*self._head, *self.text, *self._tail)

    def add_segment(self, place: str, key: str, target: Marked | None, draft: bool) -> None:
        if has_words(self.text):
            self.segment = Segment(self.text, place, key, target, draft)

    def translated(self, context: WriteContext) -> Marked:
        if self.segment is None or (parts := context.translations.get(self.segment)) is None:
            return self.source
        parts, faithful = keep_arguments_in_order(self.text, parts, self._dialect)
        if not faithful:
            message = "the translation moves placeholders that can't be numbered; they are in the source's order"
            context.warn(self.segment, "placeholder-order", message)
        parts = map_text(parts, self._escape)
        if self._access_key:
            parts = accelerators.insert(parts, self._access_key)
        parts = (*self._head, *parts, *self._tail)
        for finish in self._dialect.finishers:
            parts = finish(merge(parts))
        return parts

    def _unescape(self, text: str) -> str:
        for sign in self._doubled:
            text = text.replace(sign * 2, sign)
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)

    def _escape(self, text: str) -> str:
        text = text.translate({ord(sign): sign * 2 for sign in self._doubled} | self._entities)
        if self._has_tags:
            text = _TAG_START.sub("&lt;", text)
        for pattern, replacement in self._escapes:
            text = re.sub(pattern, replacement, text)
        return icu.quote(text, self._in_plural, "'" in self._doubled) if self._is_icu else text
