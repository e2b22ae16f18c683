"""Measures a model's habits on probe sentences, through the back end's own protocol."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import median
from string import capwords

from termweave.alignment.links import words
from termweave.backends.protocol import Backend, Calibration, Candidate, Request, ask

_STAND_INS = ("X{}", "Q{}Z", "#{}", "[{}]")
_VARIED = 24  # probes, which are enough for a yes or a no
_NEGLECT_SHARE = 0.375  # of the attention that a token typically gives to its own source word
_MOST_NEGLECT = 0.15  # a model with sharp attention still spreads it over the words of a phrase


def calibrate(backend: Backend, probes: Sequence[str], without_unknown: bool = False) -> Calibration:
    submit, calibration = backend.submitter(beam=1), backend.calibration

    def translate(texts: Iterable[str]) -> list[Candidate]:
        futures = [submit(ask(Request(text, without_unknown=without_unknown))) for text in texts]
        return [future.result()[0] for future in futures]

    def copied(style: str) -> float:
        """In fifths, so that chance doesn't reorder styles that do equally well."""
        found = translate(_with_stand_in(probe, style.format(1)) for probe in probes)
        return round(5 * sum(candidate.text.count(style.format(1)) == 1 for candidate in found) / len(probes))

    def likeness(vary: Callable[[str], str]) -> float:
        varied = translate(map(vary, probes[:_VARIED]))
        return median(_overlap(one.text, other.text) for one, other in zip(plain, varied, strict=False))

    wanted, scores = len(calibration.stand_ins), dict[str, float]()
    for style in _STAND_INS:
        if list(scores.values()).count(5) < wanted:  # or no later style can win
            scores[style] = copied(style)
    plain = translate(probes)
    focus = [one.alignment.focus(probe)[0] for probe, one in zip(probes, plain, strict=True) if one.alignment]
    return replace(
        calibration,
        stand_ins=tuple(sorted(scores, key=scores.__getitem__, reverse=True)[:wanted]),
        takes_quotes=likeness('"{}"'.format) > 0.5,
        reads_titles=backend.source.has_title_case and likeness(capwords) > 0.9,
        neglect=round(min(_NEGLECT_SHARE * median(focus), _MOST_NEGLECT), 2) if focus else calibration.neglect,
    )


def _with_stand_in(sentence: str, stand_in: str) -> str:
    """In place of the last word, which is most often a noun."""
    start, end = next((span for span in words(sentence).tolist()[::-1] if sentence[span[0]].isalnum()), (0, 0))
    return sentence[:start] + stand_in + sentence[end:]


def _overlap(one: str, other: str) -> float:
    """The Jaccard index of two texts' words."""
    left, right = ({text[a:b] for a, b in words(text).tolist() if text[a].isalnum()} for text in (one, other))
    return len(left & right) / max(len(left | right), 1)
