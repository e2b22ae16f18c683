from dataclasses import replace

import pytest
from support.checkpoints import toy_checkpoint
from support.scripted import ScriptedBackend, linked

from termweave import Translator
from termweave.backends.calibration import calibrate
from termweave.backends.local.preparing import probe_sentences
from termweave.backends.protocol import Capability
from termweave.languages import language_of

PROBES = ["The door is open.", "We saw a dog."]


def test_habits_are_measured():
    def script(request):
        """Copies only bracketed stand-ins, and is thrown by quotation marks."""
        text = "Ganz anders" if '"' in request.text else request.text.replace("X1", "").replace("Q1Z", "")
        return linked(request.text, text.replace("#1", ""), [1, 1], weight=0.4)

    found = calibrate(ScriptedBackend(script, Capability.ALIGN), PROBES)
    assert (found.stand_ins[0], found.takes_quotes, found.neglect) == ("[{}]", False, 0.06)


@pytest.mark.parametrize(("answer", "shown"), [(str.lower, "Open the Front Door"), (str, "Open the front door")])
def test_a_title_is_recased_only_for_a_model_that_it_would_throw(answer, shown):
    backend = ScriptedBackend(lambda request: answer(request.text))
    backend.calibration = calibrate(backend, PROBES)
    backend.requests.clear()
    Translator(backend).translate(["Open the Front Door"])
    assert backend.requests[0].text == shown


def test_a_model_without_habits_keeps_the_defaults():
    backend = ScriptedBackend(lambda request: request.text)
    assert calibrate(backend, PROBES) == backend.calibration


def test_probes_are_real_sentences_where_the_model_can_read_them(translator):
    checkpoint, english = translator._backend.direction.checkpoint, language_of("en")
    assert probe_sentences(checkpoint, english) == [
        checkpoint.source_vocabulary.encode(p).tokens for p in english.probes()
    ]
    assert probe_sentences(checkpoint, language_of("fi")) == []
    assert probe_sentences(replace(checkpoint, source_vocabulary=toy_checkpoint().source_vocabulary), english) == []
