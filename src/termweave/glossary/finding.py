"""Finding an entry's accepted and forbidden targets in a translation."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter

from termweave.glossary.entries import Entry
from termweave.languages.codes import base
from termweave.languages.compounds import LINKS, LONGEST_WORD, PARTICLES, is_head, is_modifier, split_particle
from termweave.languages.dictionary import listed_lemma
from termweave.languages.tokens import Token, takes_any_case, tokenise, words
from termweave.languages.words import relatives, word_forms
from termweave.text.subwords import Span

_SENTENCE_ENDS = frozenset(".!?;:")
_CONJUNCTIONS = frozenset({"und", "oder", "bzw", "sowie", "wie", "als", "en", "of"})  # German and Dutch
_PARTICLE_REACH = 40  # tokens
_SHORT = 4  # a term of so few letters occurs by chance in many words


def find_targets(entry: Entry, text: str, language: str) -> list[Span]:
    """Each occurrence of an accepted target, in order. In a compound, the span holds the term's part only."""
    forbidden = _forbidden(entry, text, language)
    return [
        span
        for span in _accepted(entry, text, language)
        # The longer term wins. Where both fit the same letters ("E-Mail", "e-mail"), the spelling decides.
        if (outer := enclosing(span, forbidden)) is None
        or (outer == span and text[slice(*span)] not in entry.forbidden)
    ]


def find_forbidden(entry: Entry, text: str, language: str) -> list[Span]:
    """Each occurrence of a forbidden target that isn't part of an accepted one."""
    if not (forbidden := _forbidden(entry, text, language)):
        return []
    accepted = find_targets(entry, text, language)
    return [span for span in forbidden if not enclosing(span, accepted)]


def enclosing(span: Span, others: list[Span]) -> Span | None:
    """The last of the sorted `others` to start by the span's start, if it holds the span."""
    index = bisect_right(others, span[0], key=itemgetter(0))
    return others[index - 1] if index and others[index - 1][1] >= span[1] else None


def _accepted(entry: Entry, text: str, language: str) -> list[Span]:
    is_name = entry.do_not_translate and entry.source != entry.source.lower()
    return _find(entry.targets, text, base(language), inflect=not entry.exact, keep_case=is_name)


def _forbidden(entry: Entry, text: str, language: str) -> list[Span]:
    return _find(entry.forbidden, text, base(language), inflect=True, keep_case=False)


def _find(terms: tuple[str, ...], text: str, language: str, inflect: bool, keep_case: bool) -> list[Span]:
    spans: list[Span] = []
    for term in terms:
        tokens, parts = _tokens(text), words(term)
        if not parts:
            continue
        allowed = [relatives(part, language) if inflect else frozenset({part.casefold()}) for part in parts]
        if keep_case or not takes_any_case(term):
            spans += _as_written(parts, tokens, language, inflect)
        else:
            spans += _whole_words(parts, allowed, tokens, language)
        if language in LINKS and len(parts) == 1 and takes_any_case(term):
            spans += _in_compounds(parts[0], allowed[0], tokens, language, inflect)
        if language in PARTICLES and inflect:
            spans += _split_verbs(parts, tokens, language)
    return _without_overlaps(spans)


@lru_cache(maxsize=16)
def _tokens(text: str) -> list[Token]:
    return tokenise(text)


def _without_overlaps(spans: Iterable[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def _windows(tokens: list[Token], length: int) -> Iterator[list[Token]]:
    return (tokens[first : first + length] for first in range(len(tokens) - length + 1))


def _as_written(parts: list[str], tokens: list[Token], language: str, inflect: bool) -> Iterator[Span]:
    """Capitals must stay, but "KI-Assistent" still inflects, "API" takes an s, and a heading may be all capitals."""
    allowed = [{part, part.upper(), *(word_forms(part, language) if inflect else ())} for part in parts]
    allowed[0].add(parts[0][0].upper() + parts[0][1:] if parts[0].islower() else parts[0])
    if inflect:
        allowed[-1].add(parts[-1] + "s")
    for window in _windows(tokens, len(parts)):
        if all(token.text in forms for token, forms in zip(window, allowed, strict=True)):
            yield window[0].start, window[-1].end


def _whole_words(parts: list[str], allowed: list[frozenset[str]], tokens: list[Token], language: str) -> Iterator[Span]:
    for window in _windows(tokens, len(parts)):
        if all(token.text.casefold() in forms for token, forms in zip(window, allowed, strict=True)) and not (
            len(parts) == 1 and _is_other_word(parts[0], window[0].text, language)
        ):
            yield window[0].start, window[-1].end


def _is_other_word(term: str, word: str, language: str) -> bool:
    """German's verb "speichern" is spelled like a form of the noun "Speicher"."""
    if language != "de" or not (term[0].isupper() and word.islower()) or word == term.lower():
        return False
    is_noun = listed_lemma(term, language) is not None
    return is_noun and listed_lemma(word, language) not in (None, term.lower())


def _in_compounds(
    term: str, forms: frozenset[str], tokens: list[Token], language: str, inflect: bool
) -> Iterator[Span]:
    stems = _compounding_forms(term, language) if inflect else forms
    shapes = sorted((shape for shape in forms | stems if len(shape) > 2), key=len, reverse=True)
    for token in tokens:
        word = token.text.lower()
        if (folded := word.casefold()) in stems and folded == term.casefold() + "s":  # "Rechnungs- und Lieferdatum"
            yield token.start, token.end
        if folded in forms or not len(term) + 2 < len(word) <= LONGEST_WORD:
            continue
        for shape in shapes:
            if (place := folded.find(shape)) < 0:
                continue
            # Folding makes two letters of ß, so places in the folded word are mapped back.
            places = [index for index, letter in enumerate(word) for _ in letter.casefold()]
            start, end = places[place], places[place + len(shape) - 1] + 1
            if end == len(word):
                fits = shape in forms and not _is_other_word(term, token.text, language)
            else:
                fits = shape in stems and is_head(word[end:], language)
            if fits and (not start or _begins_compound(word[:start], word[start:], len(shape), language)):
                intact = len(word) == token.end - token.start
                yield (token.start + start, token.start + end) if intact else (token.start, token.end)
                break


@lru_cache(maxsize=1 << 10)
def _compounding_forms(term: str, language: str) -> frozenset[str]:
    """How a word may look before another: "Konto", "Konten", "Rechnungs", "Farb", "Lese"."""
    found = {*word_forms(term, language), *(term + link for link in LINKS[language])}
    if len(term) > _SHORT:
        found |= {term.removesuffix("e"), *([term.removesuffix("en")] if term.islower() else [])}
    return frozenset(form.casefold() for form in found)


def _begins_compound(start: str, rest: str, term_length: int, language: str) -> bool:
    if term_length > _SHORT:
        return is_modifier(start, language) or (len(start) > _SHORT and term_length > _SHORT + 2)
    # "Neustart" holds "Start", and so not "Art".
    longer = any(is_head(start[cut:] + rest, language) and is_modifier(start[:cut], language) for cut in (-2, -1))
    return len(start) > 3 and is_modifier(start, language) and not (longer and not start.endswith("s"))


def _split_verbs(parts: list[str], tokens: list[Token], language: str) -> Iterator[Span]:
    """From the verb to what follows it at the clause's end: "legen Sie ... an", "laden Sie ... neu"."""
    *tail, verb = (part.lower() for part in parts)
    if not verb.endswith("n") or (tail and not parts[-1].islower()):
        return
    if split := split_particle(verb, language):
        tail, verb = [*tail, split[0]], split[1]
    if not tail:
        return
    forms, texts = relatives(verb, language), [token.text.lower() for token in tokens]
    for first, token in enumerate(tokens):
        if token.text.casefold() not in forms:
            continue
        for place in range(first + 1, min(first + _PARTICLE_REACH, len(tokens))):
            end = place + len(tail)
            following = texts[end] if end < len(texts) else "."
            if texts[place:end] == tail and (following in _CONJUNCTIONS or following in ".!?;:,)"):
                yield token.start, tokens[end - 1].end
                break
            if (
                texts[place] in _SENTENCE_ENDS
                and place + 1 < len(tokens)
                and tokens[place + 1].start > tokens[place].end
            ):
                break
