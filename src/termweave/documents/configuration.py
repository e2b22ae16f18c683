"""Telling a program's configuration from its text for people, where one format serves for both."""

import re
from collections import Counter
from pathlib import Path

from termweave.documents.core.document import Document
from termweave.documents.core.inline import texts_of
from termweave.documents.registry import format_of
from termweave.languages.codes import base

_TOOL_FILE = re.compile(
    r"(?:(?:package|composer|deno|npm)(?:-lock|-shrinkwrap)?|[jt]sconfig(?:\..+)?|manifest|.+\.schema|_category_)\.jsonc?"
    r"|(?:(?:.+[_-])?(?:requirements|constraints)(?:[_.-](?:dev|tests?|docs?))?|cmakelists|robots|ads|runtime)\.txt"
    r"|(?:mkdocs|_config|pubspec|openapi|swagger|action)\.ya?ml"
)
_CODE = re.compile(r"\A[^\s]*?(?:[_/\\=<>*@^~]|\w[.:]\w|[a-z][A-Z])\S*+\Z|(?:\A| )--?[a-z]|&&|==|\w\(\S*\)")
_BARE_WORD = re.compile(r"[a-z\d-]++|[A-Z\d-]++")  # as likely a keyword as a label


def is_tool_file(path: Path) -> bool:
    return bool(_TOOL_FILE.fullmatch(path.name.lower()))


def is_likely_configuration(path: Path, language: str) -> bool:
    """By its path. Most YAML and .properties files are, unless they are named for their language."""
    words = re.split(r"[\W_]+", "/".join(path.parts[-2:]).lower())
    return format_of(path) in ("yaml", "properties") and base(language) not in words


def is_configuration(path: Path, document: Document, language: str) -> bool:
    """By what its values look like."""
    if format_of(path) not in ("json", "yaml", "properties", "text") or document.source_language:
        return False
    kinds = Counter(_kind("x".join(texts_of(segment.text))) for segment in document.segments)
    if is_likely_configuration(path, language):
        return kinds["wording"] <= 2 * (kinds["code"] + kinds["word"])
    return kinds["code"] > kinds["wording"] + kinds["word"] / 2


def _kind(text: str) -> str:
    return "code" if _CODE.search(text[:200]) else "word" if _BARE_WORD.fullmatch(text) else "wording"
