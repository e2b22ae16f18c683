"""The precision of `termweave glossary extract` against a project's real glossary.

    python benchmarks/glossary_extract.py train.en train.de glossary.tsv

A real glossary lists only some of a project's terms, so "listed" is a floor for the share of good proposals.
"""

import argparse
from pathlib import Path

from termweave import Glossary, Translator
from termweave.corpora import read_pairs
from termweave.languages import language_of
from termweave.translation.extraction import extract_terms

DEPTHS = (25, 50, 100, 200, 500)


def key(term, language):
    return tuple(language_of(language).lemma(word).casefold() for word in term.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("source_text", "target_text", "glossary"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--from", dest="source", default="en")
    parser.add_argument("--to", dest="target", default="de")
    parser.add_argument("--model", default="google-t5/t5-small")
    options = parser.parse_args()
    source, target = options.source, options.target

    real = {}
    for entry in Glossary.load(options.glossary, source=source, target=target):
        real.setdefault(key(entry.source, source), set()).update(key(term, target) for term in entry.targets)
    pairs = dict.fromkeys(filter(all, read_pairs([options.source_text, options.target_text], source, target)))
    proposals = extract_terms(Translator.load(options.model, source=source, target=target), pairs)
    by_count = sorted(proposals, key=lambda proposal: -proposal.count)

    print("ranking\ttop\tsource listed\tpair listed\ttarget right where the source is listed")
    for name, ranking in (("termweave", proposals), ("by count", by_count)):
        for depth in DEPTHS:
            top = [(key(proposal.source, source), key(proposal.target, target)) for proposal in ranking[:depth]]
            listed = sum(term in real for term, _ in top)
            right = sum(translation in real.get(term, ()) for term, translation in top)
            shares = (listed / len(top), right / len(top), right / max(listed, 1))
            print(name, len(top), *(f"{share:.0%}" for share in shares), sep="\t")


if __name__ == "__main__":
    main()
