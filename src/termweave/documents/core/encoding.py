"""How a file was saved, so that it can be written back the same way."""

from dataclasses import dataclass

from termweave import encoding
from termweave.encoding import BYTE_ORDER_MARK, DECLARATION_REACH, Declaration, Name
from termweave.encoding import XML_DECLARATION as XML_DECLARATION


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    marked: bool = False  # starts with a byte-order mark
    declaration: Declaration = None
    errors: str = "strict"  # what becomes of characters that the codec lacks

    @classmethod
    def of(cls, data: bytes, name: Name, declaration: Declaration = None) -> "Encoding":
        codec = encoding.choose_codec(data, name, declaration)
        return cls(codec, data[:4].decode(codec, "ignore").startswith(BYTE_ORDER_MARK), declaration)

    def decode(self, data: bytes, name: Name) -> str:
        return encoding.decode_as(self.codec, data, name)

    def encode(self, text: str) -> bytes:
        return (BYTE_ORDER_MARK * self.marked + text).encode(self.codec, self.errors)

    def encode_translated(self, text: str) -> bytes:
        """In this encoding where it holds the text and agrees with the file's declaration; otherwise in UTF-8."""
        found = self.declaration and self.declaration.search(text, 0, DECLARATION_REACH)
        if not found or self.codec.startswith(encoding.declared_codec(text, self.declaration) or "unknown"):
            try:
                return self.encode(text)
            except UnicodeEncodeError:
                pass
        if found:
            text = f"{text[: found.start(1)]}UTF-8{text[found.end(1) :]}"
        return text.encode()
