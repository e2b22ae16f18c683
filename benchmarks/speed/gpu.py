"""Speed on a GPU beside CTranslate2, both in half precision at beam 4.

python benchmarks/speed/gpu.py --test newstest2014 --tune newstest2013.en --work DIR
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import sacrebleu
from contestants import BEAM, Contestant, Translate, race

PREFIX = "translate English to German: "


def termweave(model: str) -> Translate:
    from termweave import Translator

    translator = Translator.load(model, source="en", target="de", device="cuda")
    return lambda lines: [result.text for result in translator.stream(lines, beam=BEAM)]


def ctranslate2(model: str, folder: str, batch: int) -> Translate:
    import ctranslate2
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    translator = ctranslate2.Translator(folder, device="cuda", compute_type="bfloat16")

    def translate(lines: Sequence[str]) -> list[str]:
        pieces = map(tokenizer.convert_ids_to_tokens, tokenizer([PREFIX + line for line in lines]).input_ids)
        found = translator.translate_batch(list(pieces), beam_size=BEAM, max_batch_size=batch)
        tokens = [tokenizer.convert_tokens_to_ids(one.hypotheses[0]) for one in found]
        return tokenizer.batch_decode(tokens, skip_special_tokens=True)

    return translate


def main() -> None:
    from ctranslate2.converters import TransformersConverter

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", required=True, help="an English-German test set's path, without the language suffix")
    parser.add_argument("--tune", required=True, type=Path, help="the text on which the peer's best batch is found")
    parser.add_argument("--work", required=True, help="a folder for the converted model")
    parser.add_argument("--model", default="google-t5/t5-small", help="one of the T5 family")
    options = parser.parse_args()
    sides = (Path(f"{options.test}.{side}").read_text().splitlines() for side in ("en", "de"))
    unique, tuning = dict(zip(*sides, strict=True)), options.tune.read_text().splitlines()
    TransformersConverter(options.model).convert(options.work, force=True)

    peers = {batch: Contestant(ctranslate2, options.model, options.work, batch) for batch in (128, 512)}
    race(list(peers.values()), tuning[:512], [tuning[512:2048]])
    batch = max(peers, key=lambda batch: peers[batch].speed)
    peer, ours = Contestant(ctranslate2, options.model, options.work, batch), Contestant(termweave, options.model)
    race([peer, ours], tuning[:512], [list(unique)])
    for name, one in {f"CTranslate2, batch {batch}": peer, "termweave": ours}.items():
        bleu = sacrebleu.corpus_bleu(one.results, [list(unique.values())]).score
        print(f"{name}: {one.speed:.0f} sentences/s, ratio {one.speed / peer.speed:.2f}, BLEU {bleu:.2f}")


if __name__ == "__main__":
    main()
