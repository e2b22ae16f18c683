"""A back end that answers from a script, so that the policy is tested without a model."""

from concurrent.futures import Future

from termweave.alignment.links import SoftAlignment
from termweave.backends.protocol import Calibration, Candidate, Capability, Request
from termweave.languages import language_of


class ScriptedBackend:
    """`script` takes a `Request`, and gives a text or a `Candidate`. `score` takes a source and a target."""

    name, fingerprint, window, calibration = "scripted", "scripted", 8, Calibration()

    def __init__(self, script, capabilities=Capability.NONE, pair=("en", "de"), score=lambda source, target: 0.0):
        self.script, self.capabilities, self.score, self.requests = script, capabilities, score, []
        self.pair, self.pairs = pair, (pair,)
        self.source, self.target = map(language_of, pair)
        self.term_method = "vectors" if Capability.TERMS in capabilities else None

    def can_read(self, character):
        return True

    def length(self, text):
        return max(len(text.split()), len(text) // 8)

    def submitter(self, beam):
        return self._run

    def _run(self, work):
        result, answer = Future(), None
        try:
            while True:
                answer = self._answer(work.send(answer))
        except StopIteration as stop:
            result.set_result(stop.value)
        return result

    def _answer(self, request):
        if not isinstance(request, Request):
            assert Capability.SCORE in self.capabilities
            return [Candidate(target, self.score(source, target)) for source, target in request.pairs]
        constrained = request.forbidden or request.without_unknown or any(one.required for one in request.phrases)
        assert not constrained or Capability.CONSTRAIN in self.capabilities
        assert not request.prefix or Capability.PREFIX in self.capabilities
        self.requests.append(request)
        answer = self.script(request)
        if isinstance(answer, Candidate):
            return [answer]
        aligns = Capability.ALIGN in self.capabilities
        return [Candidate(answer, alignment=SoftAlignment.diagonal(request.text, answer) if aligns else None)]


def linked(source, target, links, weight=1.0):
    """A candidate whose words attend as `links` says: for each target word, a source word or None."""
    alignment = SoftAlignment.diagonal(source, target)
    alignment.weights[:] = 0
    for row, column in enumerate(links):
        if column is not None:
            alignment.weights[row, column] = weight
    return Candidate(target, alignment=alignment)
