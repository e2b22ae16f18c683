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
from itertools import product
from pathlib import Path

import simplemma

from termweave import Glossary, Translator

MIN_PAIRS = 3
MIN_DICE = 0.05
MIN_SHARE = 0.3  # of a Czech lemma's sentences, those that have the English one
SHORTEST = 3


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
    """(source, English lemma, Czech lemma, the reference's form), for words that occur once and inflect."""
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


FUNCTION_WORDS = """the and with for from his her their its while that this who there they she be have near next down
over under into onto through behind around along across between beside inside outside front other another some
one two three four five six seven eight several many"""
TERMS_A_SENTENCE = 2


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
    rows = {name: Counter() for name in ("chosen, unaided", "chosen", "not chosen", "all")}
    for (_, english, czech, form), plain, result in zip(cases, unaided, aided, strict=True):
        is_chosen = czech in lemmas(plain.text, "cs") or form in words(plain.text)
        is_right, is_warned = form in words(result.text), any(one.kind == "term-form" for one in result.warnings)
        for name in ("chosen" if is_chosen else "not chosen", "all"):
            rows[name].update(terms=1, right=is_right, warned=is_warned, inflected=form != czech)
            rows[name].update(inflected_right=is_right and form != czech)
        if is_chosen:
            is_own = form in words(plain.text)
            rows["chosen, unaided"].update(
                terms=1, right=is_own, inflected=form != czech, inflected_right=is_own and form != czech
            )
        if options.show and not is_right and not is_chosen:
            print(f"{english} > {czech} ({form}){' !' * is_warned}\n  {plain.text}\n  {result.text}")
    print("terms", "count", "reference's form", "where that isn't the lemma", "term-form", sep="\t")
    for name, row in rows.items():
        shares = row["right"] / row["terms"], row["inflected_right"] / row["inflected"], row["warned"] / row["terms"]
        print(name, row["terms"], *(f"{share:.1%}" for share in shares), sep="\t")


if __name__ == "__main__":
    main()
