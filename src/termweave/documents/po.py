"""gettext catalogues and templates."""

import gettext
import re
from dataclasses import replace
from functools import partial

from termweave import languages
from termweave.documents import po_syntax
from termweave.documents.document import Document, Request, Results
from termweave.documents.encoding import Encoding
from termweave.documents.messages import plurals
from termweave.documents.messages.accelerators import uses_underscores
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.message import Message, Origin
from termweave.documents.po_syntax import Entry
from termweave.documents.sheet import Sheet

_CHARSET = re.compile(r"Content-Type:[^\\]{0,80}?charset=([\w.-]+)", re.IGNORECASE)
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")
_NUMBERING = {f"{name}-format" for name in ("c", "objc", "php", "perl", "javascript", "awk", "tcl", "java-printf")}
_PRINTF = _NUMBERING | {f"{name}-format" for name in ("python", "ruby", "lua", "go", "elisp", "boost", "gcc-internal")}
_DOUBLED_BRACES = {f"{name}-format" for name in ("python-brace", "csharp", "c++", "rust")}

Forms = list[tuple[int, ...]]  # for each plural form, small numbers that take it


def read(data: bytes, request: Request) -> Document:
    sheet = Sheet.decode(data, request, _CHARSET)
    entries = po_syntax.parse(sheet)
    header = next((entry for entry in entries if not entry.value("msgid") and "msgctxt" not in entry.fields), None)
    entries = [entry for entry in entries if entry.value("msgid")]
    facts = header.value("msgstr") if header else ""
    language = languages.recognise(re.split("[@.]", _fact(facts, "Language"))[0])
    rule = _fact(facts, "Plural-Forms")
    has_plurals = any(field.value for entry in entries for field in entry.targets[1:]) and not request.overwrite
    if request.target and not (_forms(rule) and (request.is_target(language) or has_plurals)):
        rule = _standard_rule(request.target)
    forms = _forms(rule) or [(1,), (0, 2)]
    marks = _fact(facts, "X-Accelerator-Marker")[:1]
    underscores = marks == "_" or uses_underscores(entry.value("msgid") for entry in entries)
    dialect = Dialect(accelerators=marks or "&_", bare_underscores=underscores)
    if request.target:
        name = _fact(facts, "Language") if language == request.target else request.target.replace("-", "_")
        _set_header(sheet, header, {"Language": name, "Plural-Forms": rule})
    for entry in entries:
        _add_entry(sheet, entry, forms, dialect)
    request.check_existing(language, sheet.segments)
    return replace(sheet.document(bilingual=True, target_language=language), render=partial(_render, sheet))


def _render(sheet: Sheet, results: Results) -> bytes:
    if results.translations and sheet.encoding.marked:  # gettext reads neither a byte-order mark nor UTF-16
        return Encoding(declaration=_CHARSET).encode_translated(sheet.copy(results, 0, len(sheet.text)))
    return sheet.render(results)


def _add_entry(sheet: Sheet, entry: Entry, forms: Forms, dialect: Dialect) -> None:
    flags = set(entry.flags)
    dialect = replace(
        dialect,
        printf=bool(flags & _PRINTF),
        positions=bool(flags & _NUMBERING) and not flags & (_PRINTF - _NUMBERING),
        doubled_braces=bool(flags & _DOUBLED_BRACES),
        icu="java-format" in flags,
    )
    singular, plural = entry.value("msgid"), entry.value("msgid_plural")
    keywords = [f"msgstr[{number}]" for number in range(len(forms))] if "msgid_plural" in entry.fields else ["msgstr"]
    messages, guesses = {}, []
    for keyword, numbers in zip(keywords, forms if plural else [(1,)] * len(keywords), strict=True):
        is_singular = 1 in numbers and 2 not in numbers
        key = f"{entry.value('msgctxt')}\4{singular}\4{keyword}"
        messages[keyword] = Message(
            (singular if is_singular else plural,),
            Origin(sheet, entry.fields["msgid"].start, key, dialect, keyword if plural else ""),
            (entry.value(keyword),) if entry.value(keyword) else None,
            "fuzzy" in flags,
            (plural,) if is_singular and len(numbers) > 1 else None,
        )
        guesses += [keyword] * bool(numbers and not is_singular)

    def is_filled(results: Results) -> bool:
        return any(message.is_filled(results) for message in messages.values())

    def targets(results: Results) -> str | None:
        if not is_filled(results):
            return None
        if len(guesses) > 1:
            plurals.warn_of_guesses(results, messages[guesses[-1]].segments, guesses)
        values = {k: m.text(results) if m.is_filled(results) else entry.value(k) for k, m in messages.items()}
        return sheet.newline.join(po_syntax.spell(keyword, value, sheet.newline) for keyword, value in values.items())

    sheet.edit(entry.targets[0].start, entry.targets[-1].end, targets)
    if "fuzzy" not in flags:
        offset = entry.flags_start or (entry.start if entry.previous_start is None else entry.previous_start)
        fuzzy = " fuzzy," if entry.flags_start else f"#, fuzzy{sheet.newline}"
        sheet.edit(offset, offset, lambda results: fuzzy if is_filled(results) else None)


def _fact(header: str, name: str) -> str:
    found = re.search(rf"^{name}:(.*)", header, re.MULTILINE | re.IGNORECASE)
    return found[1].strip() if found else ""


def _set_header(sheet: Sheet, header: Entry | None, facts: dict[str, str]) -> None:
    text = original = header.value("msgstr") if header else ""
    if "charset=" not in _fact(text, "Content-Type"):
        facts = {"Content-Type": "text/plain; charset=UTF-8"} | facts
    for name, value in facts.items():
        text, found = re.subn(rf"^{name}:.*", f"{name}: {value}", text, flags=re.MULTILINE | re.IGNORECASE)
        if not found:
            text = f"{text.rstrip()}\n{name}: {value}\n".lstrip()
    field = po_syntax.spell("msgstr", text, sheet.newline, wrap=False)
    if not header:
        sheet.replace(0, 0, sheet.newline.join(['msgid ""', field, "", ""]))
    elif text != original:
        sheet.replace(header.targets[0].start, header.targets[-1].end, field)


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
