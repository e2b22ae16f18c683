"""Runs each sentence's work against the server, several at a time."""

from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from termweave.backends.endpoint.answers import AnswerReader, opens_reasoning
from termweave.backends.endpoint.client import Client, Completion, Messages
from termweave.backends.endpoint.pool import Pool
from termweave.backends.endpoint.prompt import Prompt
from termweave.backends.endpoint.settings import Endpoint
from termweave.backends.protocol import Calibration, Capability, Defect, Request, Submit, Work
from termweave.checkpoints.coverage import ANY_LANGUAGE
from termweave.languages import language_of

_FEWEST_TOKENS = 32  # of an answer's limit, which has one more for each byte of the source
_GROWTH = 3  # of that limit, after an answer was cut off


class EndpointBackend:
    capabilities = Capability.INSTRUCT | Capability.TERMS
    term_method: str | None = "prompt"
    pairs: tuple[tuple[str, str], ...] = ((ANY_LANGUAGE, ANY_LANGUAGE),)
    calibration = Calibration(stand_ins=("{{{}}}", "X{}"), takes_quotes=False, longest_sentence=250)

    def __init__(
        self, endpoint: Endpoint, model: str, pair: tuple[str, str], shared: tuple[Client, Pool] | None = None
    ) -> None:
        self._endpoint, self._prompt = endpoint, Prompt(endpoint.prompt)
        self._client, self._pool = shared or (Client(endpoint, model), Pool(endpoint.parallel))
        self.name, self.pair = model, pair
        self.fingerprint = repr((str(endpoint), model, self._prompt.template))
        self.source, self.target = map(language_of, pair)
        self.window = 16 * endpoint.parallel  # the others go on while one sentence is asked for again and again

    def with_pair(self, source: str, target: str) -> "EndpointBackend":
        return EndpointBackend(self._endpoint, self.name, (source, target), (self._client, self._pool))

    def can_read(self, character: str) -> bool:
        """A "<" gets a stand-in, so that no text can pass for a tag, a delimiter or a control token."""
        return character != "<"

    def length(self, text: str) -> int:
        return len(text.encode()) // 4

    def submitter(self, beam: int) -> Submit:
        caller = object()

        def submit(work: Work[Any]) -> "Future[Any]":
            result: Future[Any] = Future()
            self._pool.submit(caller, lambda: self._run(work, result))
            return result

        return submit

    def _run(self, work: Work[Any], result: "Future[Any]") -> None:
        with suppress(InvalidStateError):  # it was cancelled
            try:
                self._converse(work, result)
            except StopIteration as stop:
                result.set_result(stop.value)
            except Exception as error:
                result.set_exception(error)

    def _converse(self, work: Work[Any], result: "Future[Any]") -> None:
        """Two plans may give one prompt, as where a template has no place for corrections. It is sent once."""
        answered: dict[tuple[Messages, int], Completion] = {}
        request, room = next(work), 1
        while True:
            assert isinstance(request, Request)
            asked = self._prompt.messages(request, self.pair), room * (_FEWEST_TOKENS + len(request.text.encode()))
            if asked not in answered:
                answered[asked] = self._complete(*asked, result)
            candidate = AnswerReader(request, self.source, self.target).read(answered[asked])
            room = _GROWTH if Defect.CUT_OFF in candidate.defects else room
            request = work.send([candidate])

    def _complete(self, messages: Messages, most_tokens: int, result: "Future[Any]") -> Completion:
        had_room = self._client.reasons
        completion = self._client.complete(messages, most_tokens, result.cancelled)
        if completion.is_cut_off and not had_room and (completion.has_reasoned or opens_reasoning(completion.text)):
            self._client.reasons = True
            return self._client.complete(messages, most_tokens, result.cancelled)
        return completion
