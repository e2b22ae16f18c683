"""Puts an adjective in the place of another, on the side of its noun where it belongs."""

from collections.abc import Iterator

from termweave.languages.grammar import Fitting, Slot
from termweave.languages.romance.agreement import Agreement
from termweave.languages.romance.morphology import FORMS, Form, Morphology
from termweave.languages.romance.rewriting import fitting
from termweave.languages.romance.words import Change, Words, change, plain


def declined(language: Morphology, term: str, form: Form) -> str:
    """The first word that is no adverb agrees: "mise à jour", "non lus". A phrase such as "en ligne" stays."""
    parts = term.split(" ")
    head = next((at for at, part in enumerate(parts[:-1]) if not language.is_adverb(plain(part))), len(parts) - 1)
    prefix, hyphen, written = parts[head].rpartition("-")
    word = plain(written)
    if language.is_content(word) and written[1:].islower():
        lemmas = [lemma for lemma, _ in language.adjective_readings(word)]
        is_invariable = language.knows(word) and not (lemmas or language.is_adjective(word))
        new = word if is_invariable else language.adjective(word if word in lemmas or not lemmas else lemmas[0], form)
        parts[head] = prefix + hyphen + (written if new == word else language.respelled(new, term))
    return " ".join(parts)


def fit_adjective(language: Morphology, words: Words, slot: Slot, first: int, last: int) -> Iterator[Fitting]:
    agreement = Agreement(language, words)
    head = agreement.skip_adverbs(first) if first < last else first
    readings = language.adjective_readings(words[head]) or language.declensions(words[head])
    shown = {form for lemma, form in readings if language.varies(lemma) == language.varies(readings[0][0])}
    if (noun := _noun_after(language, words, first, last, not slot.native)) is not None:
        yield from _before_noun(agreement, slot, Change(first, last, ""), noun, shown)
        return
    # The model may have written a phrase for the adjective: "de sécurité".
    is_phrase = words[first - 1] in language.prepositions and (slot.native or slot.term.startswith(words[first - 1]))
    if language.is_determiner(words[first - 1]) and slot.native and not language.is_adjective(words[head]):
        return
    first -= is_phrase
    needed = agreement.controlling_forms(first)
    shown = {form._replace(definite=False) for form in shown} if slot.native and not is_phrase else needed
    forms = sorted(needed & shown or shown or needed, key=lambda form: form[::-1])
    texts = list(dict.fromkeys(slot.term if slot.exact else declined(language, slot.term, form) for form in forms))
    # The model knows its own nouns' genders, if it can see which noun is meant.
    is_label = words.opens_sentence(first) and not words[last + 1].isalpha()
    is_open = needed == set(FORMS) and len(texts) > 1
    for rank, text in enumerate(texts[:1] if is_label and is_open else texts):
        yield fitting(
            language, words, Change(first, last, text), (), rank / 4, sure=is_label or not is_open or slot.native
        )
        if slot.term in language.prenominal and words[first - 1].isalpha() and language.is_determiner(words[first - 2]):
            moved = Change(first - 1, last, language.joined(text, words.written(first - 1, first - 1)))
            if language.is_content(words[first - 1]) and not language.is_helping_verb(words[first - 1]):
                yield fitting(language, words, moved, _determiner(agreement, first - 1, forms[0]), rank / 4 - 1)


def _noun_after(language: Morphology, words: Words, first: int, last: int, is_copy: bool) -> int | None:
    """The noun that an adjective stands before."""
    agreement, noun = Agreement(language, words), last + 1
    phrase = agreement.phrase(first, last)
    is_after = language.is_copula(words[first - 1]) or (
        phrase.start == first
        and language.is_content(words[first - 1])
        and not language.verbs.analyses(words[first - 1])
    )
    has_no_noun = phrase.start < first or ((language.is_prenominal(words[last]) or is_copy) and not is_after)
    is_noun = language.is_content(words[noun]) and not language.is_helping_verb(words[noun])
    return noun if has_no_noun and is_noun and not words.opens_quote(noun) else None


def _before_noun(agreement: Agreement, slot: Slot, old: Change, noun: int, shown: set[Form]) -> Iterator[Fitting]:
    language, words = agreement.language, agreement.words
    before, any_form = agreement.forms_before(agreement.phrase(old.first, old.last)), set(language.forms_of_nouns)
    of_noun = {form.column for form in language.forms_shown(words[noun])}
    forms = before & (shown if slot.native else any_form) or before
    forms = {form for form in forms if form.column in of_noun} or forms
    for form in sorted(language.likely_forms(words, agreement.phrase(noun, noun).start, old.first, forms)):
        determiner = _determiner(agreement, old.first, form)
        if slot.term in language.prenominal:
            text = language.before(declined(language, slot.term, form), words[noun])
            yield fitting(language, words, old._replace(text=text), determiner)
            continue
        text = slot.term if slot.exact else declined(language, slot.term, form._replace(definite=False))
        lemmas = [lemma for lemma, one in language.noun_readings(words[noun]) if one.plural == form.plural]
        # Romanian's article moves to the noun.
        with_article = [change(noun, language.noun(lemma, form)) for lemma in lemmas[:1] if form.definite]
        if form.plural and language.indefinite_plural and words[old.first - 1] in ("de", "d'") and not determiner:
            is_quantity = language.is_adverb(words[old.first - 2])
            determiner = [] if is_quantity else [change(old.first - 1, language.indefinite_plural)]
        for end in _ends_of_noun(language, words, noun):
            yield fitting(language, words, Change(end + 1, end, text), [old, *determiner, *with_article])


def _determiner(agreement: Agreement, first: int, form: Form) -> list[Change]:
    """Written anew, since another word now follows it."""
    phrase = agreement.phrase(first, first)
    rows = [row for row, shown in phrase.readings if shown.column == form.column]
    return [Change(phrase.determiner[0], phrase.determiner[-1], row[form.column]) for row in rows[:1]]


def _ends_of_noun(language: Morphology, words: Words, noun: int) -> list[int]:
    """An adjective follows the noun, or the whole of a compound such as "mot de passe"."""
    while words.is_hyphen(noun + 1):
        noun += 2
    is_compound = words[noun + 1] in language.prepositions and language.is_content(words[noun + 2])
    return [noun, noun + 2] if is_compound and len(words[noun + 1]) < 3 else [noun]
