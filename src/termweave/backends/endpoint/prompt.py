"""From a request to the messages of a chat, by a template that users can replace."""

import json
import re
from collections.abc import Iterable
from importlib.resources import files

from babel import Locale, UnknownLocaleError

from termweave.backends.endpoint.client import Messages
from termweave.backends.endpoint.tags import tag_names, with_tags
from termweave.backends.protocol import Request
from termweave.errors import InputError
from termweave.languages.codes import english_name
from termweave.languages.grammar import Formality

FIELDS = (
    *("text", "source_language", "target_language", "terms", "forbidden", "placeholders", "tags"),
    *("before", "after", "comment", "formality", "corrections"),
)
_FIELD = re.compile(r"(?<!\{)\{\s*([A-Za-z_]+)\s*\}|\{\{(\w+)\}\}")
_DIVIDER = re.compile(r"^---[ \t]*$", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_LONGEST_NOTE = 600  # characters of a comment, or of the glossary's note
_FORMALITIES = {Formality.MORE: "formally", Formality.LESS: "informally", None: ""}


def default_template() -> str:
    return files(__package__).joinpath("prompt.txt").read_text("utf-8")


class Prompt:
    """A line "---" ends the system's message. A paragraph is left out if a field in it is empty."""

    def __init__(self, template: str | None = None) -> None:
        self.template = "\n".join((default_template() if template is None else template).splitlines())
        *system, user = _DIVIDER.split(self.template, 1)
        messages = [*(("system", text) for text in system), ("user", user)]
        self._messages = [(role, _PARAGRAPH_END.split(text.strip())) for role, text in messages]
        for found in _FIELD.finditer(self.template):
            if found[1] not in FIELDS:
                cause = (
                    f"the prompt has no field {found[0]}; the fields are {', '.join(f'{{{one}}}' for one in FIELDS)}"
                )
                raise InputError(cause, line=self.template.count("\n", 0, found.start()) + 1)
        holders = [_names(one) for _, paragraphs in self._messages for one in paragraphs if "text" in _names(one)]
        if not holders:
            raise InputError("the prompt lacks the field {text}")
        if optional := holders[0] - set(FIELDS[:3]):
            cause = f"the prompt needs a blank line between {{text}} and {{{min(optional)}}}, which may be empty"
            raise InputError(cause)

    def messages(self, request: Request, pair: tuple[str, str]) -> Messages:
        fields = _fields(request, pair)

        def filled(paragraphs: list[str]) -> str:
            """In one pass, so that a text which spells a field stays as it is."""
            kept = (one for one in paragraphs if all(fields[name] for name in _names(one)))
            return _FIELD.sub(lambda found: fields[found[1]], "\n\n".join(kept))

        return tuple((role, content) for role, paragraphs in self._messages if (content := filled(paragraphs)))


def _names(paragraph: str) -> set[str]:
    return {found[1] for found in _FIELD.finditer(paragraph)}


def _fields(request: Request, pair: tuple[str, str]) -> dict[str, str]:
    brief, notes = request.brief, dict(request.brief.notes)
    terms = (
        f"{_quoted(request.text[slice(*phrase.span)])} = {_quoted(target := phrase.forms[0])}"
        + (f" (note: {_quoted(notes[target][:_LONGEST_NOTE])})" if target in notes else "")
        for phrase in request.phrases
        if phrase.given
    )
    return {
        "text": with_tags(_inert(request.text), brief.tags),
        "source_language": _language_name(pair[0]),
        "target_language": _language_name(pair[1]),
        "terms": "\n".join(dict.fromkeys(terms)),
        "forbidden": _listed(map(_quoted, brief.avoided)),
        "placeholders": _listed(map(_inert, brief.copies)),
        "tags": _listed(f"<{name}></{name}>" for name in tag_names(brief.tags)),
        "before": _quoted(brief.context.before),
        "after": _quoted(brief.context.after),
        "comment": _quoted(brief.context.comment[:_LONGEST_NOTE]),
        "formality": _FORMALITIES[brief.formality],
        "corrections": _inert(" ".join(brief.corrections)),
    }


def _inert(text: str) -> str:
    """Servers read "<|im_end|>" and its like in a message as the end of a turn, and "</text>" would end the text."""
    return text.replace("<", "‹")


def _quoted(text: str) -> str:
    return json.dumps(_inert(words), ensure_ascii=False) if (words := " ".join(text.split())) else ""


def _listed(items: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(items))


def _language_name(tag: str) -> str:
    """With its variant: "Portuguese (Brazil)"."""
    try:
        return ("-" in tag and Locale.parse(tag, sep="-").get_display_name("en")) or english_name(tag)
    except (UnknownLocaleError, ValueError):
        return english_name(tag)
