"""Fits a verb term: it takes the person, tense and mood of the model's own verb, and brings its own reflexive."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from termweave.languages.grammar import Fitting, Slot
from termweave.languages.slavic.cells import ANIMATE, ANY, MASCULINE, NOM, PLURAL
from termweave.languages.slavic.groups import CLOSE, UNLIKELY, may_be_subject, nominal_cells, object_cases
from termweave.languages.slavic.morphology import DEGREE, PARTICIPLE, PERSON, Form, Kind, Mark
from termweave.languages.slavic.parsing import Parsed
from termweave.languages.slavic.phrases import Phrase, verb_phrase
from termweave.text.edits import Edit


def fit_verb(slot: Slot, parsed: Parsed, phrase: Phrase) -> Iterator[Fitting]:
    for own, cost in _own_forms(slot, parsed, phrase):
        for voiced, voice_cost in _voices(parsed, phrase, own):
            is_sure = cost < UNLIKELY and _is_alike(parsed, own, voiced)
            texts = _conjugated(parsed, voiced, own)
            for (rank, text), (reflexive, place_cost) in product(enumerate(texts), _reflexives(parsed, voiced, own)):
                penalty = cost + voice_cost + place_cost + CLOSE * rank
                edits = list(reflexive)
                # An insertion that touches the term is a part of its edit.
                for edit in reflexive:
                    if edit[0] == (slot.span[1], slot.span[1]):
                        text += edit[1]
                        edits.remove(edit)
                is_guess = voiced.head.guessed and own.kind is not Kind.INFINITIVE
                yield Fitting((slot.span, text), tuple(edits), is_sure and not is_guess, penalty)


def _own_forms(slot: Slot, parsed: Parsed, phrase: Phrase) -> Iterator[tuple[Form, float]]:
    """What the verb in the slot may be, with costs."""
    language = parsed.morphology
    words = [parsed[index] for index in range(parsed.first, parsed.last + 1)]
    verbs = [[one for one in language.analyse(word.text) if one.is_verbal or one.marks & Mark.VERBAL] for word in words]
    forms = next(filter(None, verbs), [])
    forms = [form for form in forms if not slot.native and form.lemma == phrase.head.lemma] or forms
    clause = parsed.around(parsed.first, parsed.last)
    subjects = [one for one in clause if one < parsed.first and may_be_subject(parsed, one, NOM)]
    subject = parsed[subjects[-1]] if subjects else None
    cells = nominal_cells(subject) & NOM if subject else ANY
    if subject and any(parsed[one].lower in language.coordinators for one in clause if one < parsed.first):
        cells |= NOM & PLURAL  # there may be several subjects
    person = subject.forms[0].marks & PERSON if subject else Mark.NONE
    if not slot.native and forms and forms[0].kind is Kind.INFINITIVE and subject and not parsed.any_verb(clause):
        # The model has copied the infinitive, so only the source shows the tense.
        yield replace(forms[0], kind=Kind.FINITE, cells=cells, marks=Mark.PRESENT | person), UNLIKELY + slot.past
        yield replace(forms[0], kind=Kind.FINITE, cells=cells, marks=Mark.PAST), UNLIKELY + (not slot.past)
        return
    noun = parsed.noun_after(parsed.last, ANY)
    for form in forms:
        agreed = cells if form.kind in (Kind.FINITE, Kind.SHORT) else ANY
        if form.kind is Kind.ADJECTIVE:
            agreed = parsed[parsed.first - 1].cells(Kind.NOUN) | (parsed[noun].cells(Kind.NOUN) if noun else 0)
        # "сохраните" and "сохрани" are commands unless "you" stands before them.
        is_odd = bool(subject and form.marks & Mark.COMMAND) or (
            not language.drops_subjects and not subject and bool(form.marks & PERSON and not form.marks & Mark.COMMAND)
        )
        is_second_choice = form.rare or form.lemma != forms[0].lemma or form.kind is Kind.NOUN
        cost = is_odd + CLOSE * is_second_choice
        if form.cells & agreed:
            yield replace(form, cells=form.cells & agreed), cost
        elif not any(other.cells & agreed and other.lemma == form.lemma for other in forms):
            # Either the model has made a mistake, or the word that looks like the subject is none.
            yield form, cost + 1
            yield replace(form, cells=agreed), cost + 1 + CLOSE * (1 if slot.native else -1)


def _conjugated(parsed: Parsed, phrase: Phrase, own: Form) -> list[str]:
    language, marks = parsed.morphology, own.marks & ~DEGREE
    if own.perfective and phrase.head.perfective is False and own.kind is Kind.FINITE and marks & Mark.PRESENT:
        # The future of an imperfective verb is "will" and its infinitive.
        auxiliary = language.inflect(language.analyse(language.copula)[0], own.cells, own.kind, _future(marks))
        return [f"{text} {' '.join(phrase.words)}" for text in auxiliary[:1]]
    found = phrase.inflected(own.cells, own.kind, marks)
    if not found and (own.kind is Kind.CONVERB or marks & PARTICIPLE):  # an aspect has only some of them
        return phrase.inflected(own.cells, own.kind, marks ^ (Mark.PAST | Mark.PRESENT))
    return found


def _future(marks: Mark) -> Mark:
    return marks & ~Mark.PRESENT | Mark.FUTURE


def _is_alike(parsed: Parsed, own: Form, phrase: Phrase) -> bool:
    """Whether the sentence suits the term as it did the model's verb: the same tense, and the same kind of object."""
    term = phrase.head
    previous = parsed[parsed.first - 1]
    is_negated = previous.lower in parsed.morphology.negations or Mark.NEGATED in own.marks
    is_ongoing = Mark.PRESENT in own.marks or previous.has(Mark.FUTURE) or (is_negated and Mark.COMMAND in own.marks)
    if own.perfective is False and term.perfective and is_ongoing:
        return False
    has_object = parsed.noun_after(parsed.last, ANY) is not None
    cases = {object_cases([form], parsed.morphology) for form in (own, term)}
    if has_object and (len(cases) > 1 or {own.transitive, term.transitive} == {True, False}):
        return False
    return not (own.marks & Mark.PASSIVE and phrase.words[phrase.at + 1 :])


def _may_be_passive(parsed: Parsed, own: Form) -> bool:
    """A reflexive may make a passive, as in "the file saves itself", whatever the verb."""
    clause = parsed.around(parsed.first, parsed.last)
    has_agent = any(may_be_subject(parsed, one, ANIMATE & MASCULINE) for one in clause)
    return own.kind is Kind.FINITE and not own.marks & PERSON and not has_agent


def _voices(parsed: Parsed, phrase: Phrase, own: Form) -> Iterator[tuple[Phrase, float]]:
    """Where the reflexive is a suffix, the term may take it over from the model's verb."""
    suffix = parsed.morphology.reflexive_suffix
    takes_suffix = suffix and own.lemma.endswith(suffix) and phrase.head.transitive
    passive = verb_phrase(phrase.with_head(phrase.head.text + suffix), parsed.morphology) if takes_suffix else None
    is_passive = passive is not None and _may_be_passive(parsed, own)
    yield phrase, is_passive
    if passive:
        yield passive, not is_passive


def _reflexives(parsed: Parsed, phrase: Phrase, own: Form) -> Iterator[tuple[list[Edit], float]]:
    """Where the reflexive is a word: the ways to add, change or drop it."""
    language, wanted = parsed.morphology, phrase.reflexive * (not own.marks & Mark.PASSIVE)
    clause = parsed.around(parsed.first, parsed.last)
    found = [one for one in clause if parsed[one].lower in language.reflexives and parsed[one].of(Kind.OTHER)]
    if found:
        index = min(found, key=lambda one: abs(one - parsed.first))
        if wanted:
            yield parsed[index].becomes(wanted), 0
            return
        between = range(min(index, parsed.first) + 1, max(index, parsed.first))
        is_kept = _may_be_passive(parsed, own) or parsed.any_verb(
            one for one in between if not _is_auxiliary(parsed, one)
        )
        yield [], CLOSE * (not is_kept)
        yield [((parsed[index - 1].span[1], parsed[index].span[1]), "")], CLOSE * is_kept
    elif wanted:
        for cost, index in enumerate(_reflexive_places(parsed, own)):
            yield [((parsed[index].span[1],) * 2, f" {wanted}")], cost
    else:
        yield [], 0


def _is_auxiliary(parsed: Parsed, index: int) -> bool:
    return parsed[index].is_form_of(parsed.morphology.copula)


def _reflexive_places(parsed: Parsed, own: Form) -> list[int]:
    """The words that it may follow: its verb or, where clitics come second, the clause's first phrase."""
    language, before = parsed.morphology, parsed.before(parsed.first)[::-1]
    if not language.clitics or own.kind in (Kind.NOUN, Kind.ADJECTIVE):
        return [parsed.last]
    start = before[0] if before else parsed.first
    if parsed[start - 1].lower in language.subordinators:
        places = [start - 1]
    elif not before or parsed.is_verb(start) or parsed[start].is_form_of(language.relative):
        places = [start if before else parsed.last]
    else:
        verb = next(filter(parsed.is_verb, before), parsed.first)
        places = [verb - 1, *[one for one in before if parsed.is_noun(one) and one < verb - 1][:1]]
    return [index + (parsed[index + 1].lower in language.clitics) for index in places]
