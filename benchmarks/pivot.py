"""Terms and placeholders from German through English into French. docs/results/quality.md says what DATA holds.

python benchmarks/pivot.py DATA OUT

The first model is flan-t5-small, which translates out of German when it is told to. The second is t5-small.
"""

import json
import shutil
from argparse import ArgumentParser
from pathlib import Path

from huggingface_hub import snapshot_download
from quality import PLACEHOLDER, is_repaired, placeholders_in, read_lines, save

from termweave import Glossary, Translator
from termweave.evaluation.quality import chrf
from termweave.evaluation.terms import matched_outcomes, term_accuracy

CAPTIONS = 200
# Common words of the captions, model-labelled.
TERMS = {
    "Hut": "chapeau",
    "Hemd": "chemise",
    "Jacke": "veste",
    "Kleid": "robe",
    "Straße": "rue",
    "Gehweg": "trottoir",
    "Gebäude": "bâtiment",
    "Strand": "plage",
    "Wiese": "prairie",
    "Fahrrad": "vélo",
    "Hund": "chien",
    "Junge": "garçon",
    "Arbeiter": "ouvrier",
    "Menschenmenge": "foule",
    "Bühne": "scène",
    "springen": "sauter",
    "klettern": "grimper",
    "lächeln": "sourire",
}


def from_german(folder: Path) -> Path:
    files = ["config.json", "model.safetensors", "spiece.model"]
    downloaded = Path(snapshot_download("google/flan-t5-small", allow_patterns=files))
    folder.mkdir(parents=True, exist_ok=True)
    for name in files:
        shutil.copy2(downloaded / name, folder / name)
    task = {"task_specific_params": {"translation_de_to_en": {"prefix": "translate German to English: "}}}
    (folder / "config.json").write_text(json.dumps(json.loads((downloaded / "config.json").read_text()) | task))
    return folder


def terms(translator: Translator, data: Path, out: Path) -> None:
    sources, references = (read_lines(data / "multi30k" / f"test2016.{side}")[:CAPTIONS] for side in ("de", "fr"))
    glossary = Glossary(TERMS)
    for method in ("off", "auto"):
        results = translator.translate(sources, glossary, terms=method)
        save(out / f"pivot-{method}.jsonl", [{"source": source} for source in sources], results)
        outcomes = [matched_outcomes(glossary, one.source, one.text, ("de", "fr")) for one in results]
        print(
            f"--terms {method}: {term_accuracy(outcomes).score.value:.1f}% of {sum(map(len, outcomes))} terms, "
            f"chrF {chrf([result.text for result in results], references).value:.1f}"
        )


def placeholders(translator: Translator, data: Path, out: Path) -> None:
    sources = list(filter(PLACEHOLDER.search, read_lines(data / "ui-mozilla-en-de" / "test.de")))
    results = translator.translate(sources)
    save(out / "pivot-placeholders.jsonl", [{"source": source} for source in sources], results)
    kept = sum(placeholders_in(result.text) == placeholders_in(result.source) for result in results)
    print(f"all placeholders kept in {kept} of {len(sources)} lines, {sum(map(is_repaired, results))} of them repaired")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    models = [from_german(options.out / "flan-t5-small"), "google-t5/t5-small"]
    translator = Translator.load(models, source="de", target="fr", via="en")
    terms(translator, options.data, options.out)
    placeholders(translator, options.data, options.out)


if __name__ == "__main__":
    main()
