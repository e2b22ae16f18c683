"""Turns changes of words into edits of a text, with the elisions, spaces and capitals that they bring about."""

from collections.abc import Iterable

from termweave.languages.casing import capitalised
from termweave.languages.grammar import Fitting
from termweave.languages.romance.morphology import Morphology
from termweave.languages.romance.words import Change, Words, change, plain
from termweave.text.edits import Edit


def fitting(
    language: Morphology, words: Words, term: Change, others: Iterable[Change], penalty: float = 0, sure: bool = True
) -> Fitting:
    edits = _edits(language, words, [term, *others], term)
    return Fitting(edits.pop(term), tuple(sorted(edits.values())), sure, penalty)


def edits(language: Morphology, words: Words, changes: Iterable[Change]) -> tuple[Edit, ...]:
    return tuple(sorted(_edits(language, words, list(changes), None).values()))


def _edits(language: Morphology, words: Words, changes: list[Change], term: Change | None) -> dict[Change, Edit]:
    changes = sorted(_with_neighbours(language, words, changes))
    texts = _spelled(language, words, changes, term)
    found: dict[Change, Edit] = {}
    owes_capital = False
    for one, text in zip(changes, texts, strict=True):
        if one.last < one.first:
            found[one] = (words.spans[one.last][1],) * 2, " " + text
            continue
        (start, end), written = words.span(one.first, one.last), words.written(one.first, one.last)
        has_capital = written[0].isupper() and (words.opens_sentence(one.first) or written[1:2].islower())
        text = capitalised(text) if has_capital or owes_capital else text
        if len(written) > 1 and written.isupper() and language.knows(written.lower()) and text.islower():
            text = text.upper()  # a word in capitals, and no acronym
        owes_capital = has_capital and not text
        gap = words.gap_before(one.last + 1)
        if not text or text.endswith(("'", "’", "-")):
            end += len(gap) - len(gap.lstrip())
        elif words[one.last].endswith(("'", "-")) and not gap[:1].isspace():
            text += " "
        if one == term or plain(text) != plain(words.text[start:end]):
            found[one] = (start, end), text
    return found


def _with_neighbours(language: Morphology, words: Words, changes: list[Change]) -> list[Change]:
    """The word before a change may elide or cease to, and the word after a deletion may take its capital."""
    covered = {index for one in changes for index in range(one.first, one.last + 1)}
    before = {one.first - 1 for one in changes if one.first <= one.last and not words.is_hyphen(one.first - 2)}
    after = {one.last + 1 for one in changes if not one.text}
    free = (index for index in (before | after) - covered if words[index][:1].isalpha())
    return changes + [change(at, language.full_forms.get(words[at]) or words.written(at, at)) for at in free]


def _spelled(language: Morphology, words: Words, changes: list[Change], term: Change | None) -> list[str]:
    texts: list[str] = []
    following, next_first = "", -1
    for one in reversed(changes):
        following = following if one.last + 1 == next_first else words[one.last + 1]
        if one == term:
            text = one.text
        else:
            is_attached = words.is_hyphen(one.first - 1) or words.is_hyphen(one.last + 1)
            spelled = language.before(one.text.lower(), "" if is_attached else following)
            text = language.respelled(one.text if spelled == one.text.lower() else spelled, words.text)
        texts.append(text)
        following, next_first = text or following, one.first
    return texts[::-1]
