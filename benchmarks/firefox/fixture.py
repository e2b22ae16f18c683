"""Makes tests/checkpoints/firefox: three tiny models that Marian trains on generated text, and its output.

python benchmarks/firefox/fixture.py WORK_FOLDER
"""

import gzip
import json
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import peers
import released
from student import SSRU, Shape, train

FIXTURE = Path(__file__).parents[2] / "tests" / "checkpoints" / "firefox"
# The first is released in int8. The others stay as Marian saved them, and are too small to translate well.
MODELS = {
    "released": (Shape(64, 64, 2, 2, 400, heads=4, rule="identity"), 700),
    "two-vocabularies": (Shape(16, 24, 1, 2, 320, 2, False, "identity", f"{SSRU} --tied-embeddings"), 200),
    "self-attention": (Shape(8, 12, 1, 2, 320, 2, False, "identity", ""), 200),
}
_PEOPLE = "teacher Lehrerin,doctor Ärztin,baker Bäckerin,pilot Pilotin,cat Katze,mouse Maus"
_THINGS = "file Datei,door Tür,map Karte,lamp Lampe,box Kiste,list Liste,page Seite,bottle Flasche,clock Uhr"
_KINDS = "red rote,old alte,new neue,small kleine,green grüne,large große"
_ACTIONS = "opens öffnet open öffnen,sees sieht see sehen,buys kauft buy kaufen,finds findet find finden"
_LETTERS = "abdegiklmnoprstu"


def sentence_pair(rng: random.Random) -> tuple[str, str]:
    """After "can", German moves the verb to the end. Made-up names and numbers teach the model to copy."""
    person, thing, kind, action = (
        rng.choice(words.split(",")).split() for words in (_PEOPLE, _THINGS, _KINDS, _ACTIONS)
    )
    subject, name = [f"The {person[0]}", f"Die {person[1]}"], "".join(rng.choices(_LETTERS, k=4)).title()
    if rng.random() < 0.3:
        subject = [name, name]
    number = f" {rng.randrange(100)}" * (rng.random() < 0.3)
    has_kind = rng.random() < 0.5
    goal = [
        f"{article} {f'{kind[side]} ' * has_kind}{thing[side]}{number}" for side, article in enumerate(("the", "die"))
    ]
    if rng.random() < 0.5:
        return f"{subject[0]} can {action[2]} {goal[0]}.", f"{subject[1]} kann {goal[1]} {action[3]}."
    return f"{subject[0]} {action[0]} {goal[0]}.", f"{subject[1]} {action[1]} {goal[1]}."


def record(model: Path, vocabularies: list[Path], lines: list[str], with_attention: bool) -> list[dict]:
    """Marian's greedy pieces, their log-probabilities, and its attention [target tokens, source tokens]."""
    found, options = [], "--n-best --no-spm-decode --word-scores --alignment soft --max-length-factor 1.5"
    for line, answer in zip(lines, peers.marian(model, vocabularies, lines, options), strict=True):
        _, pieces, attention, scores, *_ = answer.split(" ||| ")
        found.append({"source": line, "pieces": pieces, "scores": [float(one) for one in scores.split()[1:]]})
        if with_attention:
            found[-1]["attention"] = [[round(float(one), 3) for one in row.split(",")] for row in attention.split()]
    return found


def release(training: Path, work: Path, lines: list[str]) -> dict:
    """Writes the released files. Marian is given the same numbers in float32."""
    weights, vocabularies = dict(np.load(training / "model.npz")), [training / "source.spm"] * 2
    shortlist = released.binary_shortlist(released.likeliest(np.load(training / "lexicon.npy"), 6), common=8)
    folder = released.export(work, weights, released.measure_peaks(training), vocabularies[0].read_bytes(), shortlist)
    for file in folder.iterdir():
        (FIXTURE / "released" / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    (model := training / "rounded.bin").write_bytes(released.binary_model(released.rounded(weights), None))
    return {
        "marian": peers.marian(model, vocabularies, lines),
        "marian with the shortlist": peers.marian(
            model, vocabularies, lines, f"--shortlist {next(folder.glob('lex.*'))}"
        ),
        "fxtranslate": peers.fxtranslate(folder, lines),
        "released": record(model, vocabularies, lines[-3:], with_attention=True),
    }


def main(work: Path) -> None:
    rng = random.Random(0)
    sides = list(zip(*(sentence_pair(rng) for _ in range(4000)), strict=True))
    lines = [*(sentence_pair(rng)[0] for _ in range(10)), "Zoë sees the 箱."]  # the last needs byte fallback
    shutil.rmtree(FIXTURE, ignore_errors=True)
    recorded = {"sources": lines}
    for name, (shape, updates) in MODELS.items():
        if not (model := (training := work / name) / "model.npz").exists():
            train(training, sides, shape, updates)
        (folder := FIXTURE / name).mkdir(parents=True)
        if name == "released":
            recorded |= release(training, work / "exported", lines)
        else:
            shutil.copy(model, folder)
            sources = {"source.spm": "srcvocab.spm", "target.spm": "trgvocab.spm"}
            vocabularies = [shutil.copy(training / ours, folder / theirs) for ours, theirs in sources.items()]
            recorded[name] = record(model, vocabularies, lines[-3:], with_attention=False)
    entries = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in recorded.items())
    (FIXTURE / "recorded.json").write_text("{\n" + ",\n".join(entries) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
