"""Records a release's public surface, and a small example of everything that it stores.

Run it once for each release, with that release's source, and never change what it wrote:

    PYTHONPATH=tests:CHECKOUT/src python -m promises.record NAME
"""

import itertools
import json
import sys

from promises import surface, usage

from termweave import Translator

NUMBERS = {"one": "eins", "two": "zwei", "three": "drei", "four": "vier", "five": "fünf"}
RECIPES = {
    "transformer": """preset = "transformer-tiny"
model = { width = 16, heads = 2, inner_width = 16, encoder_layers = 1, decoder_layers = 1, dropout = 0.0 }
vocabulary = { size = 60 }
""",
    "recurrent": """preset = "luong"
model = { embedding = 16, hidden = 24, layers = 1, dropout = 0.0 }
vocabulary = { kind = "words" }
""",
}
QUICK = """batch = { tokens = 200 }
optimiser = { rate = 0.02 }
validation = { times = 1, sentences = 10, patience = 0 }
"""
STEPS = 400


def record_models(folder):
    sentences = [words for length in (3, 4) for words in itertools.permutations(NUMBERS, length)]
    lines = [f"{' '.join(words)}\t{' '.join(map(NUMBERS.get, words))}\n" for words in sentences]
    (folder / "corpus.tsv").write_text("".join(lines), "utf-8")
    translations = {}
    for model in usage.MODELS:
        (folder / f"{model}.toml").write_text(RECIPES[model] + QUICK)
        usage.train(model, STEPS, folder)
        (folder / model / "learning-curve.svg").unlink()  # drawn anew by every run
        results = Translator.load(folder / model, precision="float32").translate(usage.SENTENCES)
        translations[model] = [{"text": result.text, "score": result.score} for result in results]
    return {"steps": STEPS, "translations": translations}


def record_report(folder):
    (folder / "source.txt").write_text("one two three four\nfour five one\n\nthree one two\n")
    (folder / "glossary.csv").write_text("en,de,forbidden\ntwo,zwei,\nfive,,fünf\n", "utf-8")
    usage.write_report("report.jsonl", folder)


def record_server(folder):
    dictionaries = [
        {"source_lang": "en", "target_lang": "de", "entries": "two\tdrei\nfolder\tMappe\nsize\tGröße"},
        {"source_lang": "en", "target_lang": "ja", "entries": "folder\tフォルダー"},
    ]
    with usage.serving(folder) as request:
        request("POST", "/v3/glossaries", json={"name": "Büro", "dictionaries": dictionaries})
        return usage.read_glossaries(request), request("GET", "/openapi.json").json()


def write_json(path, sections):
    """One line for each item, so that a search finds it whole."""

    def lines(section):
        return ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in section.items())

    path.write_text("{" + ",\n".join(f'"{name}": {{\n{lines(one)}\n}}' for name, one in sections.items()) + "}\n")


def main(name):
    folder = usage.RELEASES / name
    folder.mkdir(parents=True)
    expected = record_models(folder)
    record_report(folder)
    expected["glossaries"], openapi = record_server(folder)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    sections = {
        "library": surface.describe_library(),
        "commands": surface.describe_commands(),
        "routes": surface.describe_routes(openapi),
    }
    write_json(folder / "surface.json", sections)


if __name__ == "__main__":
    main(*sys.argv[1:])
