"""gettext catalogues and templates."""

import gettext
import re
from dataclasses import replace
from functools import cache, partial, reduce
from operator import or_

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, WriteContext
from termweave.documents.core.encoding import Encoding
from termweave.documents.core.outline import Switch
from termweave.documents.formats.po import syntax as po_syntax
from termweave.documents.formats.po.syntax import PoEntry
from termweave.documents.messages import plurals
from termweave.documents.messages.accelerators import uses_underscores
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import DIALECTS, choose_dialect
from termweave.documents.messages.message import Message, Origin
from termweave.languages import codes as languages

_CHARSET = re.compile(r"Content-Type:[^\\]{0,80}?charset=([\w.-]+)", re.IGNORECASE)
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]++);?\s*")
_PREVIOUS = re.compile(r"^#\|.*\n", re.MULTILINE)
_PREVIOUS_SOURCE = re.compile(r'^#\| msgid .*(?:\n#\| ".*)*', re.MULTILINE)
_EXTRACTED = re.compile(r"^#\.(.*)", re.MULTILINE)  # from the program's source
_FUZZY = re.compile(r"^#, *fuzzy\s*\n|^(#(?:,[^,\n]*)*?), *fuzzy\b", re.MULTILINE)
_DIALECTS = {  # by gettext's flag, without "-format"
    **dict.fromkeys(("c", "php", "perl", "javascript", "awk", "tcl", "java-printf"), ("c",)),
    **dict.fromkeys(("python", "lua", "go", "elisp", "boost", "gcc-internal"), ("printf",)),
    **dict.fromkeys(("python-brace", "csharp", "c++", "rust"), ("dotnet",)),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit"), ("qt",)),
    "objc": ("apple", "c"),
    "ruby": ("rails", "printf"),
    "java": ("java", "icu"),
}
# By convention, these entries ask translators for their names or for a setting, and not for a translation.
_SLOT = re.compile(
    r"(?i:translator[-_]credits)|default:(?:LTR|mm|inch)|calendar:(?:MY|YM|week_start:\d)|_: \w+ OF TRANSLATORS\n.*"
)
_SLOT_CONTEXT = re.compile(r"(?:NAME|EMAIL|ROLES|CREDIT)[ _](?:OF|FOR)[ _]TRANSLATORS|text direction")

Forms = list[tuple[int, ...]]  # for each plural form, small numbers that take it


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options, _CHARSET)
    entries = po_syntax.parse(buffer)
    header = next((entry for entry in entries if not entry.value("msgid") and "msgctxt" not in entry.fields), None)
    entries = [entry for entry in entries if entry.value("msgid") and not _is_slot(entry)]
    facts = header.value("msgstr") if header else ""
    language = languages.recognise(re.split("[@.]", _fact(facts, "Language"))[0])
    rule = _fact(facts, "Plural-Forms")
    has_plurals = any(field.value for entry in entries for field in entry.targets[1:]) and not options.overwrite
    if options.target and not (_forms(rule) and (options.is_target(language) or has_plurals)):
        rule = _standard_rule(options.target)
    forms = _forms(rule) or [(1,), (0, 2)]
    marks = _fact(facts, "X-Accelerator-Marker")[:1]
    underscores = marks == "_" or uses_underscores(entry.value("msgid") for entry in entries)
    keys = Dialect(accelerators=marks or "&_", bare_underscores=underscores)
    texts = (entry.value(keyword) for entry in entries for keyword in ("msgid", "msgid_plural"))
    shared = choose_dialect(options, texts)
    dialect_for = cache(lambda flags: keys | _flagged(flags) | shared)
    if options.target:
        name = _fact(facts, "Language") if language == options.target else options.target.replace("-", "_")
        _set_header(buffer, header, {"Language": name, "Plural-Forms": rule})
    for entry in entries:
        _add_entry(buffer, entry, forms, dialect_for(tuple(entry.flags)))
    options.check_existing(language, buffer.segments)
    return replace(buffer.document(bilingual=True, target_language=language), render=partial(_render, buffer))


def _is_slot(entry: PoEntry) -> bool:
    return bool(_SLOT.fullmatch(entry.value("msgid")) or _SLOT_CONTEXT.fullmatch(entry.value("msgctxt")))


def _flagged(flags: tuple[str, ...]) -> Dialect:
    names = [name for flag in flags for name in _DIALECTS.get(flag.removesuffix("-format"), ())]
    dialect = reduce(or_, (DIALECTS[name] for name in names), Dialect())
    return replace(dialect, positions=False) if "printf" in names else dialect


def _render(buffer: SourceBuffer, context: WriteContext) -> bytes:
    if context.translations and buffer.encoding.marked:  # gettext reads neither a byte-order mark nor UTF-16
        return Encoding(declaration=_CHARSET).encode_translated(buffer.copy(context, 0, len(buffer.text)))
    return buffer.render(context)


def _add_entry(buffer: SourceBuffer, entry: PoEntry, forms: Forms, dialect: Dialect) -> None:
    flags = set(entry.flags)
    singular, plural = entry.value("msgid"), entry.value("msgid_plural")
    keywords = [f"msgstr[{number}]" for number in range(len(forms))] if "msgid_plural" in entry.fields else ["msgstr"]
    messages, guesses = {}, []
    for keyword, numbers in zip(keywords, forms if plural else [(1,)] * len(keywords), strict=True):
        is_singular = 1 in numbers and 2 not in numbers
        key = f"{entry.value('msgctxt')}\4{singular}\4{keyword}"
        messages[keyword] = Message(
            (singular if is_singular else plural,),
            Origin(buffer, entry.fields["msgid"].start, key, dialect, keyword if plural else ""),
            (entry.value(keyword),) if entry.value(keyword) else None,
            "fuzzy" in flags,
            (plural,) if is_singular and len(numbers) > 1 else None,
        )
        guesses += [keyword] * bool(numbers and not is_singular)

    def is_filled(context: WriteContext) -> bool:
        return any(message.is_filled(context) for message in messages.values())

    def targets(context: WriteContext) -> str | None:
        if not is_filled(context):
            return None
        if len(guesses) > 1:
            plurals.warn_of_guesses(context, messages[guesses[-1]].segments, guesses)
        values = {k: m.text(context) if m.is_filled(context) else entry.value(k) for k, m in messages.items()}
        return buffer.newline.join(po_syntax.spell(keyword, value, buffer.newline) for keyword, value in values.items())

    buffer.edit(entry.targets[0].start, entry.end, targets)
    _outline(buffer, entry)
    if (start := entry.previous_start) is not None:  # a new translation is not one of the previous source
        comments = _PREVIOUS.sub("", buffer.text[start : entry.start])
        if (entry.flags_start or 0) < start:
            buffer.edit(start, entry.start, lambda context: comments if is_filled(context) else None)
    if "fuzzy" not in flags:
        offset, fuzzy = _fuzzy_flag(entry, buffer.newline)
        buffer.edit(offset, offset, lambda context: fuzzy if is_filled(context) else None)


def _outline(buffer: SourceBuffer, entry: PoEntry) -> None:
    comments = draft = reviewed = buffer.text[entry.comments_start : entry.start]
    previous = ""
    if "fuzzy" in entry.flags:
        reviewed = _FUZZY.sub(r"\1", _PREVIOUS.sub("", comments))
        if found := _PREVIOUS_SOURCE.search(comments):
            previous = po_syntax.unescape("".join(po_syntax.strings(found[0])))
    else:
        offset, flag = _fuzzy_flag(entry, buffer.newline)
        draft = buffer.text[entry.comments_start : offset] + flag + buffer.text[offset : entry.start]
    span, source = (entry.comments_start, entry.end), (entry.start, entry.targets[0].start)
    switches = (Switch(entry.comments_start, entry.start, draft, reviewed),)
    comment = " ".join(_EXTRACTED.findall(comments))
    buffer.outline.add_string(
        entry.key, span, source, switches=switches, previous=previous, notes=comments, comment=comment
    )


def _fuzzy_flag(entry: PoEntry, newline: str) -> tuple[int, str]:
    """Where to put what, to mark an entry as unreviewed."""
    if entry.flags_start:
        return entry.flags_start, " fuzzy,"
    return entry.start if entry.previous_start is None else entry.previous_start, f"#, fuzzy{newline}"


def _fact(header: str, name: str) -> str:
    found = re.search(rf"^{name}:(.*)", header, re.MULTILINE | re.IGNORECASE)
    return found[1].strip() if found else ""


def _set_header(buffer: SourceBuffer, header: PoEntry | None, facts: dict[str, str]) -> None:
    text = original = header.value("msgstr") if header else ""
    if "charset=" not in _fact(text, "Content-Type"):
        facts = {"Content-Type": "text/plain; charset=UTF-8"} | facts
    for name, value in facts.items():
        text, found = re.subn(rf"^{name}:.*", f"{name}: {value}", text, flags=re.MULTILINE | re.IGNORECASE)
        if not found:
            text = f"{text.rstrip()}\n{name}: {value}\n".lstrip()
    field = po_syntax.spell("msgstr", text, buffer.newline, wrap=False)
    if not header:
        buffer.replace(0, 0, buffer.newline.join(['msgid ""', field, "", ""]))
    elif text != original:
        buffer.replace(header.targets[0].start, header.targets[-1].end, field)


def _forms(rule: str) -> Forms | None:
    if not (found := _PLURAL_FORMS.fullmatch(rule)):
        return None
    try:
        choose = gettext.c2py(found[2])
        return [tuple(number for number in plurals.SAMPLE if choose(number) == form) for form in range(int(found[1]))]
    except (ValueError, ZeroDivisionError):
        return None


def _standard_rule(language: str) -> str:
    from babel.messages.plurals import DEFAULT_PLURAL, PLURALS

    count, expression = PLURALS.get(language.replace("-", "_")) or PLURALS.get(languages.base(language), DEFAULT_PLURAL)
    rule = f"nplurals={count}; plural={expression};"
    forms = _forms(rule) or []
    # CLDR gives French and its kin a third form for millions, which gettext's own rules leave out.
    if len(forms) == 3 and not all(forms):
        return f"nplurals=2; plural=(n {'>' if 0 in forms[0] else '!='} 1);"
    return rule
