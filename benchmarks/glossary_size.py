"""How long a glossary takes to load, and whether matching slows down as it grows.

    python benchmarks/glossary_size.py TEXT.en

Terms are made of the text's own words, so that many begin to match. Times are the process's CPU time, as medians.
"""

import argparse
import csv
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

from termweave.glossary.glossary import Glossary

SIZES = (100, 10_000, 100_000)
MATCHING_TERMS = 100
ROUNDS = 5


def make_terms(words, count):
    """The same few terms occur at every size, so that the matches are equal; the others end in a made-up word."""
    generator = random.Random(0)
    terms = generator.sample(words, MATCHING_TERMS)
    while len(terms) < count:
        made_up = "".join(generator.choices("bcdfgklmnprstvz", k=8))
        terms.append(" ".join([*generator.choices(words, k=generator.randrange(3)), made_up]))
    return [(term, f"Begriff {number}") for number, term in enumerate(terms)]


def write_csv(path, terms):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("en", "de"), *terms])


def write_tbx(path, terms):
    section = '<langSet xml:lang="{}"><tig><term>{}</term></tig></langSet>'.format
    body = "".join(f"<termEntry>{section('en', source)}{section('de', target)}</termEntry>" for source, target in terms)
    path.write_text(f"<martif><text><body>{body}</body></text></martif>", encoding="utf-8")


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def match_all(glossary, lines):
    return sum(len(glossary.match(line, "en")) for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path, help="English text, a sentence a line")
    lines = parser.parse_args().text.read_text("utf-8").splitlines()
    words = sorted(set(re.findall(r"[a-z]{4,}", " ".join(lines))))
    match_all(Glossary(make_terms(words, MATCHING_TERMS)), lines)  # fills the caches of word forms
    loads, glossaries = {size: [] for size in SIZES}, {}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            for name, write in (("terms.csv", write_csv), ("terms.tbx", write_tbx)):
                write(path := Path(folder, name), make_terms(words, size))
                runs = [timed(Glossary.load, path, source="en", target="de")[1] for _ in range(ROUNDS)]
                loads[size].append(f"{statistics.median(runs):.2f}")
            glossaries[size] = Glossary(make_terms(words, size))
    # The sizes take turns, so that a machine whose speed drifts treats them alike.
    rounds = [{size: timed(match_all, glossaries[size], lines) for size in SIZES} for _ in range(ROUNDS)]
    seconds = {size: statistics.median(one[size][1] for one in rounds) for size in SIZES}
    print("entries\tCSV load s\tTBX load s\tmatches\tµs a line\tratio to the smallest")
    for size in SIZES:
        matching = f"{1e6 * seconds[size] / len(lines):.0f}", f"{seconds[size] / seconds[SIZES[0]]:.2f}"
        print(size, *loads[size], rounds[0][size][0], *matching, sep="\t")


if __name__ == "__main__":
    main()
