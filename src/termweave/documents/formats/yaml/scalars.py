"""Writing a string as YAML: in the style that its source had, or in double quotation marks where only they hold it."""

import re

from termweave.documents.core.buffer import LINE_END, SourceBuffer
from termweave.documents.formats.yaml.tree import Node, is_plain_string

_UNPRINTABLE = r"\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_NEEDS_ESCAPES = re.compile(f"[{_UNPRINTABLE}]")
_ESCAPED = re.compile(rf'[{_UNPRINTABLE}\t\n"\\]')
_SHORT_ESCAPES = {"\n": r"\n", "\t": r"\t", '"': r"\"", "\\": r"\\"}
# Ruby reads these words in any letter case, and takes some texts that start with a digit for numbers.
_NOT_PLAIN = re.compile(r"\A(?:[\W\d_]|(?i:y|n|yes|no|on|off|true|false|null)\Z)|: | #|[: ]\Z|[\t\n]")
_FLOW_SIGN = re.compile(r"[,\[\]{}?:]")
_FOLD = re.compile(r"^[^ \t\n].*\n(?=\n*+[^ \t\n])", re.MULTILINE)  # a line end that would be read as a space
_BLOCK_HEADER = re.compile(r"([|>][+-]?(?:[ \t][^\r\n]*+)?)(?:[ ]*+(?:\r\n?|\n))++( ++)")


def spell(buffer: SourceBuffer, node: Node, in_flow: bool, text: str) -> str:
    if not _NEEDS_ESCAPES.search(text):
        if not node.style and _is_plain(text, in_flow):
            return text
        if node.style == "'" and "\n" not in text:
            return "'{}'".format(text.replace("'", "''"))
        header = _BLOCK_HEADER.match(buffer.text, node.value_start)
        if header and not text.lstrip("\n").startswith((" ", "\t")):
            # The line ends after the text stay in the file, where the header says what becomes of them.
            body = (_FOLD.sub("\\g<0>\n", text) if node.style == ">" else text).rstrip(" \n")
            return buffer.newline.join([header[1], *(line and header[2] + line for line in LINE_END.split(body))])
    escaped = _ESCAPED.sub(lambda char: _SHORT_ESCAPES.get(char[0]) or f"\\u{ord(char[0]):04X}", text)
    return f'"{escaped}"'


def _is_plain(text: str, in_flow: bool) -> bool:
    return not _NOT_PLAIN.search(text) and not (in_flow and _FLOW_SIGN.search(text)) and is_plain_string(text)
