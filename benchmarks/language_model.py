"""Terms and placeholders with a real language model, on llama.cpp's server. docs/results/language-models.md has more.

python benchmarks/language_model.py DATA OUT [--server llama-server] [--strings 100] [--dev]

OUT gets the model as GGUF, the server's log, and every translation as JSON Lines.
"""

import json
import re
import socket
import subprocess
import time
from argparse import ArgumentParser
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from quality import PLACEHOLDER, read_lines, save
from safetensors.torch import load_file

from termweave import Context, Endpoint, Glossary, Translator
from termweave.evaluation.quality import chrf

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PARALLEL = 8
# Model-labelled: nouns that are common in a browser and a mail program.
TERMS = {
    **{"account": "Konto", "address": "Adresse", "attachment": "Anhang", "bookmark": "Lesezeichen"},
    **{"calendar": "Kalender", "certificate": "Zertifikat", "connection": "Verbindung", "device": "Gerät"},
    **{"error": "Fehler", "extension": "Erweiterung", "file": "Datei", "folder": "Ordner", "history": "Chronik"},
    **{"key": "Schlüssel", "message": "Nachricht", "page": "Seite", "password": "Passwort", "window": "Fenster"},
    **{"permission": "Berechtigung", "setting": "Einstellung", "sidebar": "Sidebar", "toolbar": "Symbolleiste"},
}


def convert(path: Path) -> None:
    """To GGUF, in Q8_0, as people run it. llama.cpp's own converter is not among its packaged programs."""
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"]))
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, and transformers a head's halves
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(program: str, model: Path, log: Path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", port, "-t", 1, "-np", PARALLEL]
    command += ["-c", 1024 * PARALLEL, "-fa", "off", "--cache-ram", 0]
    command += ["--reverse-prompt", "</text>"]  # past which this model rambles on to the limit, at twice the cost
    with log.open("w") as file, subprocess.Popen(list(map(str, command)), stdout=file, stderr=file) as process:
        try:
            while "listening" not in log.read_text() and process.poll() is None:
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"  # it answers 503 until the model is loaded
        finally:
            process.terminate()


def choose(records: list[dict], glossary: Glossary, count: int) -> list[dict]:
    """The first with a placeholder or a tag, and as many of the first others that have a term."""
    marked = [one for one in records if PLACEHOLDER.search(one["source"])]
    termed = [one for one in records if one not in marked and glossary.match(one["source"], "en", "de")]
    return marked[: count // 2] + termed[: count - count // 2]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--strings", type=int, default=100)
    parser.add_argument("--dev", action="store_true")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if not (model := options.out / "smollm2-135m.gguf").exists():
        convert(model)
    stem, glossary = options.data / "ui-mozilla-en-de" / ("dev" if options.dev else "test"), Glossary(TERMS)
    pairs = zip(*(read_lines(stem.with_suffix(suffix)) for suffix in (".en", ".de")), strict=True)
    records = choose([{"source": source, "reference": target} for source, target in pairs], glossary, options.strings)
    with llama_server(options.server, model, log := options.out / "server.log") as url:
        translator = Translator.load(
            "smollm2", source="en", target="de", endpoint=Endpoint(url, parallel=PARALLEL, timeout=3600)
        )
        alone = [Context()] * len(records)  # the chosen strings aren't each other's neighbours
        results = translator.translate([one["source"] for one in records], glossary, contexts=alone)
    save(options.out / "translations.jsonl", records, results)

    marked = [one for one in results if PLACEHOLDER.search(one.source)]
    kept = sum(Counter(PLACEHOLDER.findall(one.source)) == Counter(PLACEHOLDER.findall(one.text)) for one in marked)
    # Counted apart from the product's own matching.
    terms = Counter(
        "placed"
        if target.lower() in one.text.lower()
        else "reported"
        if any(notice.kind == "term-missing" and source in notice.message.lower() for notice in one.warnings)
        else "lost in silence"
        for one in results
        for source, target in TERMS.items()
        if re.search(rf"(?i)\b{source}(e?s)?\b", PLACEHOLDER.sub(" ", one.source))
    )
    kinds = Counter(kind for one in results for kind in {notice.kind for notice in one.warnings} or {"none"})
    print(f"strings: {len(results)}, in {log.read_text().count('stop processing')} requests")
    print(f"strings that keep all their placeholders and tags: {kept} of {len(marked)}")
    print(f"terms: {dict(terms)}\nstrings by their warnings: {dict(kinds.most_common())}")
    print(f"chrF: {chrf([one.text for one in results], [one['reference'] for one in records]).value:.1f}")


if __name__ == "__main__":
    main()
