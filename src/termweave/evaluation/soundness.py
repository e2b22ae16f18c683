"""A short test of a model, on the built-in sentences of its source language. It needs no references."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from termweave.checkpoints.probes import may_be_word
from termweave.errors import InputError
from termweave.evaluation.quality import chrf
from termweave.glossary.glossary import Glossary
from termweave.languages import Language, language_of
from termweave.languages.codes import english_name
from termweave.translation.results import Translation
from termweave.translation.translator import Translator

_NEEDED_SHARE = 0.85  # of the sentences, since the best of models has its slips
_KNOWN_WORDS = 0.75  # of a translation's words, which the target's dictionary must have
_ALIKE = 60.0  # the chrF that a synonym or two leave of a short sentence
_WORD, _TAGGED = regex.compile(r"[\p{L}\p{M}]+"), regex.compile("<b>(.*)</b>")


@dataclass(frozen=True, slots=True)
class Finding:
    claim: str
    total: int
    failures: list[Translation]

    @property
    def holds(self) -> bool:
        return self.total - len(self.failures) >= _NEEDED_SHARE * self.total


def check_model(translator: Translator, exact: Translator) -> Iterator[Finding]:
    """`exact` is the same model in float32, without shortcuts."""
    source, target = language_of(translator.source), language_of(translator.target)
    if not (parted := [parts for parts in source.parted_probes() if len(parts) == 3]):
        raise InputError(f"there are no test sentences in {english_name(source.code)}; try termweave evaluate")
    texts = ["".join(parts) for parts in parted]

    plain = translator.translate(texts)
    claim = f"translations are whole, and in {english_name(target.code)}"
    yield _finding(claim, plain, [not one.warnings and _is_in(target, one.text) for one in plain])

    tagged = translator.translate([f"{before}<b>{noun}</b>{after}" for before, noun, after in parted])
    nouns = [_tagged_word(one.text) for one in tagged]
    # Each noun is given the translation of the next, which the model would never choose by itself.
    terms = [target.lemma(noun) if noun else parts[1] for noun, parts in zip(nouns, parted, strict=True)]
    glossaries = [Glossary({parts[1]: term}) for parts, term in zip(parted, terms[1:] + terms[:1], strict=True)]
    placed = translator.translate(texts, glossaries)
    yield _finding("terms are placed", placed, [any(term.target_span for term in one.terms) for one in placed])

    masked = translator.translate([f"{before}{{name}}{after}" for before, _, after in parted])
    kept = [one.text.count("{name}") == 1 and "placeholder" not in _kinds(one) for one in masked]
    yield _finding("placeholders are kept by the model itself", masked, kept)
    yield _finding("tags find their words", tagged, [bool(noun) for noun in nouns])

    references = exact.translate(texts)
    alike = [chrf([one.text], [other.text]).value >= _ALIKE for one, other in zip(plain, references, strict=True)]
    same = sum(one.text == other.text for one, other in zip(plain, references, strict=True))
    yield _finding(f"int8 is close to float32 ({same} are the same)", plain, alike)


def _finding(claim: str, results: Sequence[Translation], passed: Sequence[bool]) -> Finding:
    return Finding(claim, len(results), [one for one, is_right in zip(results, passed, strict=True) if not is_right])


def _is_in(language: Language, text: str) -> bool:
    words = _WORD.findall(text)
    return bool(words) and sum(may_be_word(word, language) for word in words) >= _KNOWN_WORDS * len(words)


def _tagged_word(text: str) -> str:
    """The longest, as an article may have come along. None counts if the tags hold half of the sentence."""
    inside = found[1] if (found := _TAGGED.search(text)) and 2 * len(found[1]) < len(text) - len("<b></b>") else ""
    return max(_WORD.findall(inside), key=len, default="")


def _kinds(result: Translation) -> list[str]:
    return [notice.kind for notice in result.warnings]
