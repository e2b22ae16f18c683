import multiprocessing

import pytest
from support.checkpoints import toy_checkpoint

from termweave import TermweaveError, Translator
from termweave.backends.protocol import Phrase, Request, ScoreRequest, ask
from termweave.engine.loading import load_engine


def answer(translator, request):
    return translator._backend.submitter(beam=4)(ask(request)).result()


def test_constraints_and_prefixes_are_text(translator):
    required = Phrase((9, 15), ("Änderungsliste",), required=True)
    assert "Änderungsliste" in answer(translator, Request("Open the folder.", (required,)))[0].text
    assert "Ordner" not in answer(translator, Request("Open the folder.", forbidden=frozenset({"Ordner"})))[0].text
    [found] = answer(translator, Request("Open the folder.", prefix="Bitte öffne"))
    assert found.text.startswith("Bitte öffne den Ordner")
    assert found.alignment.target[0].tolist() == [0, 5]


def test_scores_rank_translations(translator):
    pairs = tuple(("Open the folder.", f"Öffnen Sie {article} Ordner.") for article in ("den", "das"))
    right, wrong = answer(translator, ScoreRequest(pairs))
    assert wrong.score < right.score < 0


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_translates_though_its_parent_has_a_stream_in_flight():
    checkpoint = toy_checkpoint()
    translator = Translator._from_memory(checkpoint, load_engine(checkpoint), "en", "de")
    [expected] = translator.translate(["the house"])
    stream = translator.stream(f"door {number}" for number in range(2000))
    next(stream)

    def child():
        with pytest.raises(TermweaveError, match="forked"):
            next(stream)
        assert translator.translate(["the house"]) == [expected]

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    stream.close()
    assert process.exitcode == 0
