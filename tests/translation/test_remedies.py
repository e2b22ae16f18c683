"""Each fault and each remedy, on a scripted back end."""

from dataclasses import replace
from typing import NamedTuple

import pytest
from support.scripted import ScriptedBackend, linked

from termweave import Entry, Glossary, ModelError, Translator
from termweave.backends.protocol import Calibration, Candidate, Capability, Defect
from termweave.translation.repair import remedies
from termweave.translation.repair.faults import FaultKind

STEERABLE = Capability.CONSTRAIN | Capability.ALIGN
DOOR = "The door is open."
LONG = "We left early, because the last train had already gone."
LONG_IN_FULL = "Wir gingen früh, weil der letzte Zug schon weg war."
FOLDER = {"folder": "Mappe"}

RECITED = linked(DOOR, "Das Frühstück war gut.", [None] * 5)
CUT_SHORT = linked(LONG, "Wir gingen früh.", [0, 1, 2, 11])
MISPLACED = linked("The folder is here.", "Der Ordner ist hier Mappe.", [0, 1, 2, 3, 3, 4])


def translate(source, script, terms=(), capabilities=STEERABLE, pair=("en", "de"), **options):
    [result] = Translator(ScriptedBackend(script, capabilities, pair)).translate([source], Glossary(terms), **options)
    return result


def kinds(result):
    return [notice.kind for notice in result.warnings]


FAULTS = [
    (DOOR, RECITED, (), "invention"),
    ("Open %s now.", "Jetzt öffnen.", (), "placeholder"),
    ("Open %s now.", "X1 jetzt X1 öffnen.", (), "placeholder"),
    (DOOR, "Die Tür ist ist ist ist offen.", (), "repetition"),
    (DOOR, replace(linked(DOOR, "Die Tür ist offen.", range(5)), truncated=True), (), "repetition"),
    (DOOR, DOOR, (), "untranslated"),
    ("Open the folder.", "Öffnen Sie sie.", FOLDER, "term-missing"),
    ("Open the folder.", "Öffnen Sie den Ordner.", [Entry("folder", (), ("Ordner",))], "term-forbidden"),
    (DOOR, "Die T\ufffdr ist offen.", (), "unknown-letter"),
    (LONG, CUT_SHORT, (), "omission"),
    ("The folder is here.", MISPLACED, FOLDER, "term-misplaced"),
    ("Copy %s to %s.", "Nach X2 kommt X1.", (), "placeholder-order"),
    (DOOR, Candidate("Die Tür ist", defects=Defect.CUT_OFF), (), "truncated"),
    (DOOR, Candidate("Die Tür ist offen.", defects=Defect.CHATTER), (), "chatter"),
    (DOOR, Candidate("Die Tür ist offen.", defects=Defect.TAGS), (), "tag"),
]


@pytest.mark.parametrize(("source", "answer", "terms", "kind"), FAULTS)
def test_a_fault_that_nothing_mends_is_reported(source, answer, terms, kind):
    first = {}

    def script(request):
        """Whatever else is tried gives nothing."""
        return answer if first.setdefault("request", request) == request else "\ufffd" * 9

    assert kinds(translate(source, script, terms)) == [kind]


def test_a_sound_draft_is_asked_for_once():
    backend = ScriptedBackend(lambda request: "Die Tür ist offen.", STEERABLE)
    [result] = Translator(backend).translate([DOOR])
    assert (result.text, result.warnings, len(backend.requests)) == ("Die Tür ist offen.", (), 1)


def test_a_number_counts_in_any_script():
    assert kinds(translate("It costs 350.", lambda request: "يكلف ٣٥٠.", pair=("en", "ar"))) == []


class Case(NamedTuple):
    source: str
    faulty: object
    mended: dict  # from a test of the request to the answer
    expected: str
    terms: object = ()
    capabilities: Capability = STEERABLE


def reads(text):
    return lambda request: request.text == text


def forbids(word):
    return lambda request: word in request.forbidden


def requires(form, text=""):
    return lambda request: text in request.text and any(one.required and form in one.forms for one in request.phrases)


def mends(source, faulty, test, answer, expected=None, **more):
    return Case(source, faulty, {test: answer}, expected or answer, **more)


def halves(faulty):
    parts = {reads("We left early,"): "Wir gingen früh,", reads(LONG[15:]): "weil der letzte Zug schon weg war."}
    return Case(LONG, faulty, parts, LONG_IN_FULL)


def places_term(test, answer="Öffnen Sie die Mappe.", **more):
    return mends("Open the folder.", "Öffnen Sie sie.", test, answer, "Öffnen Sie die Mappe.", terms=FOLDER, **more)


OPEN, BYE = "Die Tür ist offen.", "We left early, because the last train to %s had already gone."
CASES = {
    "correct": places_term(lambda request: "Mappe" in str(request.brief.corrections), capabilities=Capability.INSTRUCT),
    "isolate": mends(
        f"{DOOR} {DOOR}",
        Candidate(OPEN, defects=Defect.CHATTER),
        lambda request: not (request.brief.context.before or request.brief.context.after),
        OPEN,
        f"{OPEN} {OPEN}",
        capabilities=Capability.INSTRUCT,
    ),
    "quote": mends(DOOR, RECITED, reads(f'"{DOOR}"'), f"„{OPEN}“", OPEN),
    "forbid_long_words": mends(DOOR, RECITED, forbids("Frühstück"), OPEN),
    "split_if_omitting": Case(
        BYE,
        linked(BYE.replace("%s", "X1"), "Wir gingen früh.", [0, 1, 2, 13]),
        {
            reads("We left early,"): "Wir gingen früh,",
            reads(BYE[15:] % "X1"): "weil kein Zug mehr nach X1 fuhr am Abend.",
        },
        "Wir gingen früh, weil kein Zug mehr nach %s fuhr am Abend.",
    ),
    "mask_codes": mends("Get v2.1 now.", "Hole es jetzt.", reads("Get X1 now."), "Hole X1 jetzt.", "Hole v2.1 jetzt."),
    "restyle": mends("Get %s now.", "Hole es jetzt.", reads("Get Q1Z now."), "Hole Q1Z jetzt.", "Hole %s jetzt."),
    "require_copies": mends("Get %s now.", "Hole es jetzt.", requires("X1"), "Hole X1 jetzt.", "Hole %s jetzt."),
    "split": halves(CUT_SHORT),
    "keep_case": mends("Open The Door", "Open the door", reads("Open The Door"), "Öffne die Tür"),
    "complete": mends("open the door", "open the door", reads("Open the door."), "Öffne die Tür.", "öffne die Tür"),
    "recase": mends(
        "Open the Door slowly.", "Open the Door slowly.", reads("Open the door slowly."), "Öffne sie sacht."
    ),
    "forbid_written": mends(DOOR, DOOR, forbids("door"), OPEN),
    "start_otherwise": mends(DOOR, "Tor Tor Tor Tor.", forbids("Tor"), OPEN),
    "start_otherwise_if_most_is_lost": mends(DOOR, "...", forbids("..."), OPEN),
    "forbid_unknown": mends(DOOR, "Die T\ufffdr ist offen.", lambda request: request.without_unknown, OPEN),
    "forbid_all_forms": mends(DOOR, "Das Tor ist offen.", forbids("Tores"), OPEN, terms=[Entry("door", (), ("Tor",))]),
    "require_given": places_term(requires("Mappe", "folder"), capabilities=STEERABLE | Capability.TERMS),
    "complete_command": mends(
        "Share a folder",
        "Freigabe eines Ordners",
        reads("Share a folder."),
        "Teilen Sie einen Ordner.",
        "Geben Sie einen Ordner frei",
        terms={"share": "freigeben"},
    ),
    "switch": places_term(reads("Open the Mappe.")),
    "switch_and_require": places_term(requires("Mappe", "Mappe")),
    "mask_terms": places_term(reads("Open the X1."), "Öffnen Sie die X1."),
    "forbid_own_words": mends(
        "Open the folder.", "Öffne ihn doch jetzt.", forbids("jetzt"), "Öffne die Mappe.", terms=FOLDER
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_remedy_mends_its_fault(name, monkeypatch):
    case = CASES[name]

    def outcome(table):
        monkeypatch.setattr(remedies, "REMEDIES", table)
        script = lambda request: next((text for test, text in case.mended.items() if test(request)), case.faulty)  # noqa: E731
        result = translate(case.source, script, case.terms, case.capabilities)
        return result.text, kinds(result)

    whole = remedies.REMEDIES
    assert outcome(whole) == (case.expected, [])
    assert outcome([remedy for remedy in whole if remedy.change.__name__ == name]) == (case.expected, [])
    assert outcome([])[1]


def test_a_model_that_takes_terms_in_place_of_their_sources_first_sees_the_source():
    def shown(terms):
        answers = iter(["Öffnen Sie sie.", "Öffnen Sie die Mappen."])
        backend = ScriptedBackend(lambda _: next(answers), Capability.TERMS | Capability.SWITCH)
        Translator(backend).translate(["Open the folders."], Glossary(FOLDER), terms=terms)
        return [(one.text, [phrase.forms[0] for phrase in one.phrases if phrase.given]) for one in backend.requests]

    assert shown("auto") == [("Open the folders.", []), ("Open the Mappen.", ["Mappen"])]
    assert shown("vectors") == [("Open the folders.", ["Mappe"])]


def test_the_cases_cover_the_table():
    assert set(CASES) == {remedy.change.__name__ for remedy in remedies.REMEDIES}
    apart = {"term-form", "formality"}  # tested in test_placing.py
    assert {kind for *_, kind in FAULTS} | apart == {kind.warning for kind in FaultKind}


@pytest.mark.parametrize(("source", "answer", "terms", "kind"), FAULTS)
def test_a_back_end_is_asked_only_for_what_it_declares(source, answer, terms, kind):
    """The scripted one raises on anything else."""
    result = translate(source, lambda request: getattr(answer, "text", answer), terms, Capability.NONE)
    assert (result.text.count("%s"), result.alignment) == (source.count("%s"), ())


def test_what_a_back_end_cannot_do_is_refused():
    translator = Translator(ScriptedBackend(lambda request: Candidate("Tür")))
    with pytest.raises(ModelError, match="can't constrain"):
        translator.translate(["door"], terms="grid")
    with pytest.raises(ModelError, match="can't align"):
        translator.align(["door"], ["Tür"])


def test_the_calibration_sets_stand_ins_quoting_and_thresholds():
    faint = linked("Open X1 now.", "Öffne X1 jetzt.", range(4), weight=0.05)
    assert "invention" in kinds(translate("Open %s now.", lambda request: faint))
    backend = ScriptedBackend(lambda request: replace(faint, text="Öffne Z1 jetzt."), STEERABLE)
    backend.calibration = Calibration(stand_ins=("Z{}",), neglect=0.02)
    [result] = Translator(backend).translate(["Open %s now."])
    assert (result.text, result.warnings) == ("Öffne %s jetzt.", ())
    backend = ScriptedBackend(lambda request: RECITED, STEERABLE)
    backend.calibration = Calibration(takes_quotes=False)
    Translator(backend).translate([DOOR])
    assert {request.text for request in backend.requests} == {DOOR}


def test_a_sentence_full_of_terms_is_cut():
    backend = ScriptedBackend(lambda request: request.text)
    Translator(backend).translate(["folder " * 80], Glossary(FOLDER))
    assert max(len(request.phrases) for request in backend.requests) <= 18
