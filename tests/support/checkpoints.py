"""Small random models: in memory, and in folders as `transformers` saves each family."""

import io
import json
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import sentencepiece

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.description import TransformerDescription, weight_shapes
from termweave.languages.base import word_set
from termweave.text.subwords import SubwordVocabulary

FIREFOX = Path(__file__).parents[1] / "checkpoints" / "firefox"  # made by benchmarks/firefox/fixture.py
KINDS = ("t5", "t5-gated", "marian", "marian-separate", "marian-multi", "m2m100", "nllb")
ENGLISH = ["Open the folder and save the file.", "The quick brown fox jumps over a lazy dog!", "translate English to:"]
GERMAN = ["Öffnen Sie die Mappe und speichern Sie die Datei.", "Zwölf Boxkämpfer jagen Viktor quer.", "German"]
MAJOR_LANGUAGES = word_set(
    "ar bg cs da de el en es et fi fr he hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv th tr uk vi zh"
)

_T5 = {"norm": "rms", "norm_epsilon": 1e-6, "biases": False, "positions": "relative", "attention_scale": 1.0}
TOY_LAYOUTS = {
    "t5": {**_T5, "output_scale": 0.4},
    "t5-gated": {**_T5, "gated": True, "activation": "gelu_tanh", "tied": "none", "head_width": 12},
    "marian": {"pre_norm": False, "activation": "swish", "output_bias": True, "embedding_scale": 4.0, "tied": "target"},
    "m2m100": {"positions": "m2m100", "activation": "gelu", "embedding_scale": 4.0},
    "firefox": {"pre_norm": False, "positions": "tensor2tensor", "embedding_scale": 4.0, "output_bias": True}
    | dict.fromkeys(("ssru", "zero_start", "guided_alignment"), True),
}


@cache
def segmenter(*sentences, size=90, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences * 5),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **options,
    )
    return model.getvalue()


def pieces_of(model):
    processor = sentencepiece.SentencePieceProcessor(model_proto=model)
    return [processor.id_to_piece(token) for token in range(len(processor))]


def toy_checkpoint(seed=0, **changes):
    """An en-de Transformer with random weights. Token 0 is unknown, 1 starts the decoder and 2 ends a sentence."""
    model = segmenter(*ENGLISH, *GERMAN)
    vocabulary = SubwordVocabulary(model, pieces_of(model), 0)
    size = len(vocabulary.pieces)
    description = replace(TransformerDescription(size, size, 32, 4, 8, 48, 2, 2, attention_scale=8**-0.5), **changes)
    rng = np.random.default_rng(seed)
    weights = {
        name: rng.normal(name.endswith(("norm.weight", "scale")), shape[-1] ** -0.5, shape).astype(np.float32)
        for name, shape in weight_shapes(description).items()
    }
    if description.tied == "all":
        weights["target_embedding.weight"] = weights["source_embedding.weight"]
    if description.tied != "none":
        weights["output.weight"] = weights["target_embedding.weight"]
    if description.factors:
        weights["factor_embedding.weight"][0] = 0
    fingerprint = f"toy-{seed}-{zlib.crc32(repr(description).encode()):x}"
    frame = Frame((), (2,), (1,), 2, (1,))
    return Checkpoint(
        "toy", fingerprint, description, vocabulary, vocabulary, (("en", "de"),), lambda *_: frame, lambda: weights
    )


def random_checkpoint(kind, folder):
    """Save a model of one of `KINDS`, which all cover English to German, and give its folder."""
    import torch

    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    model = {"t5": _t5, "marian": _marian, "m2m100": _m2m100, "nllb": _m2m100}[kind.partition("-")[0]](kind, folder)
    with torch.no_grad():
        # transformers starts biases at zero and norms at one, which would hide a loader's mistakes.
        for name, values in [*model.named_parameters(), *model.named_buffers()]:
            if "embed_positions" not in name:
                values += torch.randn_like(values) * 0.15
    model.save_pretrained(folder)
    return folder


def _write_json(path, content):
    path.write_text(json.dumps(content), "utf-8")


def _t5(kind, folder):
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    model = segmenter(*ENGLISH, *GERMAN, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (folder / "spiece.model").write_bytes(model)
    sizes = {"d_model": 32, "d_kv": 12, "d_ff": 48, "num_layers": 2, "num_decoder_layers": 3, "num_heads": 4}
    gated = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False} if kind == "t5-gated" else {}
    config = T5Config(vocab_size=len(pieces_of(model)) + 5, decoder_start_token_id=0, **sizes, **gated)
    network = T5ForConditionalGeneration(config)
    if gated:
        network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight) * 0.2)
    return network


_BART_SIZES = {"d_model": 32, "encoder_layers": 2, "decoder_layers": 3, "scale_embedding": True} | {
    f"{stack}_{name}": size
    for stack in ("encoder", "decoder")
    for name, size in (("attention_heads", 4), ("ffn_dim", 48))
}


def _marian(kind, folder):
    from transformers import MarianConfig, MarianMTModel

    source, target = segmenter(*ENGLISH), segmenter(*GERMAN)
    (folder / "source.spm").write_bytes(source)
    (folder / "target.spm").write_bytes(target)

    def write_vocabulary(name, *pieces):
        ordered = ["</s>", "<unk>", *sorted(set(pieces) - {"<s>", "</s>", "<unk>"}), "<pad>"]
        _write_json(folder / name, {piece: token for token, piece in enumerate(ordered)})
        return len(ordered)

    separate = kind == "marian-separate"
    if separate:
        # transformers gives both embeddings the same padding row, so the source's must be the larger.
        size = write_vocabulary("vocab.json", *pieces_of(source), *"0123456789")
        target_size = write_vocabulary("target_vocab.json", *pieces_of(target))
    else:
        marks = [">>deu<<", ">>nld<<", ">>pt<<", ">>pt_BR<<"] if kind == "marian-multi" else []
        size = target_size = write_vocabulary("vocab.json", *pieces_of(source), *pieces_of(target), *marks)
    languages = {"source_lang": "en", "target_lang": "mul" if kind == "marian-multi" else "de"}
    _write_json(folder / "tokenizer_config.json", {**languages, "separate_vocabs": separate})
    config = MarianConfig(
        vocab_size=size,
        decoder_vocab_size=target_size,
        share_encoder_decoder_embeddings=not separate,
        pad_token_id=target_size - 1,
        decoder_start_token_id=target_size - 1,
        activation_function="swish",
        max_position_embeddings=256,
        **_BART_SIZES,
    )
    return MarianMTModel(config)


def _m2m100(kind, folder):
    from transformers import M2M100Config, M2M100ForConditionalGeneration
    from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M100_CODES
    from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB_CODES

    model = segmenter(*ENGLISH, *GERMAN, model_type="bpe")
    (folder / "sentencepiece.bpe.model").write_bytes(model)
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces_of(model)[3:])]
    marks = NLLB_CODES
    if kind == "m2m100":
        _write_json(folder / "vocab.json", {piece: token for token, piece in enumerate(pieces)})
        marks = [f"__{code}__" for code in M2M100_CODES["m2m100"]]
    else:
        added = {token: {"content": mark, "special": True} for token, mark in enumerate(marks, len(pieces))}
        _write_json(folder / "tokenizer_config.json", {"added_tokens_decoder": added})
    _write_json(folder / "special_tokens_map.json", {"additional_special_tokens": marks})
    return M2M100ForConditionalGeneration(M2M100Config(vocab_size=len(pieces) + len(marks) + 8, **_BART_SIZES))
