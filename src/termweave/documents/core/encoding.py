"""How a file was saved, so that it can be written back the same way."""

import codecs
import re
from dataclasses import dataclass

from termweave.errors import InputError
from termweave.files import StrPath, encoding_of

BYTE_ORDER_MARK = "\ufeff"
XML_DECLARATION = re.compile(r"""\A\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_DECLARATION_REACH = 1 << 14
_MARKED_CODECS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    marked: bool = False  # starts with a byte-order mark
    declaration: re.Pattern[str] | None = None  # finds the name that the format gives its encoding
    errors: str = "strict"  # what becomes of characters that the codec lacks

    @classmethod
    def of(cls, data: bytes, name: StrPath | None, declaration: re.Pattern[str] | None = None) -> "Encoding":
        for codec in _MARKED_CODECS:
            if data.startswith(BYTE_ORDER_MARK.encode(codec)):
                return cls(codec, True, declaration)
        declared = _declared(data[:_DECLARATION_REACH].decode("latin-1"), declaration)
        # Editors leave an old declaration standing, so it counts only for encodings that can't be recognised.
        is_utf8 = b"\0" not in data and len(data.decode(errors="ignore").encode()) == len(data)
        if declared and not declared.startswith(("utf", "ascii")) and (data.isascii() or not is_utf8):
            return cls(declared, False, declaration)
        return cls("utf-8" if is_utf8 else codecs.lookup(encoding_of(data, name)).name, False, declaration)

    def decode(self, data: bytes, name: StrPath | None) -> str:
        try:
            text = data.decode(self.codec).removeprefix(BYTE_ORDER_MARK)
        except UnicodeDecodeError as error:
            line = data[: error.start].decode(self.codec, "replace").count("\n") + 1
            raise InputError(f"is not valid {self.codec}; save it as UTF-8", name, line) from error
        if (null := text.find("\0")) >= 0:
            raise InputError("is not text: it holds a null character", name, text.count("\n", 0, null) + 1)
        return text

    def encode(self, text: str) -> bytes:
        return (BYTE_ORDER_MARK * self.marked + text).encode(self.codec, self.errors)

    def encode_translated(self, text: str) -> bytes:
        """In this encoding where it holds the text and agrees with the file's declaration; otherwise in UTF-8."""
        found = self.declaration and self.declaration.search(text, 0, _DECLARATION_REACH)
        if not found or self.codec.startswith(_declared(text, self.declaration) or "unknown"):
            try:
                return self.encode(text)
            except UnicodeEncodeError:
                pass
        if found:
            text = f"{text[: found.start(1)]}UTF-8{text[found.end(1) :]}"
        return text.encode()


def _declared(head: str, declaration: re.Pattern[str] | None) -> str | None:
    found = declaration and declaration.search(head, 0, _DECLARATION_REACH)
    try:
        # Encoding something also refuses the codecs that aren't for text, such as "zip".
        return codecs.lookup(found[1]).name if found and "a".encode(found[1]) else None
    except (LookupError, UnicodeError):
        return None
