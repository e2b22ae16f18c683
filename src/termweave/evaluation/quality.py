"""BLEU and chrF, as sacreBLEU computes them."""

from collections.abc import Sequence

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from termweave.errors import InputError
from termweave.evaluation.scores import Score, bootstrap
from termweave.languages import language_of


def bleu(translations: Sequence[str], references: Sequence[str], language: str) -> Score:
    # sacreBLEU's own choice for Japanese needs MeCab, which isn't installed with termweave.
    tokeniser = language_of(language).bleu_tokeniser
    return _score(BLEU(tokenize=tokeniser, force=True), translations, references)


def chrf(translations: Sequence[str], references: Sequence[str]) -> Score:
    return _score(CHRF(), translations, references)


def _score(metric: Metric, translations: Sequence[str], references: Sequence[str]) -> Score:
    if not translations or len(translations) != len(references):
        raise InputError(f"can't score {len(translations)} translations against {len(references)} references")
    # sacreBLEU's own bootstrap holds all resamples at once, which is gigabytes for a large test set. So do its
    # n-gram tables, unless sentences go in one by one.
    pairs = zip(translations, references, strict=True)
    statistics = [metric._extract_corpus_statistics([text], [[reference]])[0] for text, reference in pairs]
    return bootstrap(statistics, lambda sums: metric._compute_score_from_stats(sums).score, str(metric.get_signature()))
