"""How often a Czech term that is given in its dictionary form comes out in the form that the reference has.

    python benchmarks/czech_forms.py MODEL MULTI30K_FOLDER [--split val] [--show]

Each translation gets one term. The training set gives a word list: English and Czech lemmas that mostly occur together.
A term is a pair of it that the source and the reference both have, drawn by chance. Lemmas are simplemma's, so no
part of the measurement uses termweave's own grammar, and a release can be measured too.

"Chosen" terms are those that the model writes, in any form, without a glossary; its own rate is measured on them.
The others are the ones that the glossary has to put in.
"""

import argparse
import random
import re
from collections import Counter
from functools import cache
from itertools import compress, product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import simplemma

from termweave import Glossary, Translator

MIN_PAIRS = 3
MIN_DICE = 0.05
MIN_SHARE = 0.3  # of a Czech lemma's sentences, those that have the English one
SHORTEST = 3
TERMS_A_SENTENCE = 2
FUNCTION_WORDS = """the and with for from his her their its while that this who there they she be have near next down
over under into onto through behind around along across between beside inside outside front other another some
one two three four five six seven eight several many"""


@cache
def lemma(word, language):
    return simplemma.lemmatize(word, language).lower()


def words(line):
    return re.findall(r"[^\W\d]+", line.lower())


def lemmas(line, language):
    return {lemma(word, language) for word in words(line) if len(word) >= SHORTEST}


def read(folder, split):
    return list(
        zip(*((folder / f"{split}.{code}").read_text("utf-8").splitlines() for code in ("en", "cs")), strict=True)
    )


def word_list(pairs):
    """For each Czech lemma, the English one that it goes with most."""
    english, czech, both = Counter(), Counter(), Counter()
    for source, target in pairs:
        left, right = lemmas(source, "en"), lemmas(target, "cs")
        english.update(left)
        czech.update(right)
        both.update(product(left, right))
    best = {}
    for (left, right), count in sorted(both.items()):
        dice = 2 * count / (english[left] + czech[right])
        if count >= MIN_PAIRS and dice >= MIN_DICE and count >= MIN_SHARE * czech[right]:
            best[right] = max(best.get(right, (0, "")), (dice, left))
    return {right: left for right, (_, left) in best.items()}


def draw(pairs, listed):
    """(source, English lemma, Czech lemma, the reference's form), for words that occur once."""
    generator, function_words = random.Random(0), set(FUNCTION_WORDS.split())
    for source, reference in pairs:
        english = Counter(lemma(word, "en") for word in words(source))
        czech = Counter(lemma(word, "cs") for word in words(reference))
        found = [
            (source, listed[own], own, word)
            for word in words(reference)
            if czech[own := lemma(word, "cs")] == 1 and english[listed.get(own)] == 1
            if len(own) >= SHORTEST and listed[own] not in function_words and simplemma.is_known(word, "cs")
        ]
        yield from generator.sample(found, min(len(found), TERMS_A_SENTENCE))


class Outcome(NamedTuple):
    right: bool
    inflected: bool
    present: bool
    warned: bool


def judge(translation, czech, form):
    is_right = form in words(translation.text)
    is_warned = any(warning.kind == "term-form" for warning in translation.warnings)
    return Outcome(is_right, form != czech, is_right or czech in lemmas(translation.text, "cs"), is_warned)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="the folder with train, val and test2016, each as .en and .cs")
    parser.add_argument("--split", default="test2016")
    parser.add_argument("--lines", type=int, help="only the first so many")
    parser.add_argument("--show", action="store_true", help="print the terms that come out in another form")
    options = parser.parse_args()
    cases = list(draw(read(options.data, options.split)[: options.lines], word_list(read(options.data, "train"))))
    translator = Translator.load(options.model, source="en", target="cs", threads=1)
    sources = [source for source, *_ in cases]
    unaided = translator.translate(sources)
    aided = translator.translate(sources, [Glossary([(english, czech)]) for _, english, czech, _ in cases])
    rows = {name: [] for name in ("chosen, unaided", "chosen", "not chosen", "all")}
    for (_, english, czech, form), plain, result in zip(cases, unaided, aided, strict=True):
        own, outcome = judge(plain, czech, form), judge(result, czech, form)
        rows["chosen, unaided"] += [own] * own.present
        for name in ("chosen" if own.present else "not chosen", "all"):
            rows[name].append(outcome)
        if options.show and not (own.present or outcome.right):
            print(f"{english} > {czech} ({form})\n  {plain.text}\n  {result.text}")
    print("terms", "count", "reference's form", "where that isn't the lemma", "any form", "term-form", sep="\t")
    for name, row in rows.items():
        right, inflected, present, warned = zip(*row, strict=True)
        shares = map(fmean, (right, list(compress(right, inflected)), present, warned))
        print(name, len(row), *(f"{share:.1%}" for share in shares), sep="\t")


if __name__ == "__main__":
    main()
