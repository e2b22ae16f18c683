"""T5 and Flan-T5, which are told the language pair in words."""

import re

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.families.pretrained import TOKENIZER, Pretrained

NEEDED_FILES = (("spiece.model", TOKENIZER),)

# What every released T5 was taught, for configurations that don't list their tasks.
USUAL_PREFIXES = {
    ("en", "de"): "translate English to German: ",
    ("en", "fr"): "translate English to French: ",
    ("en", "ro"): "translate English to Romanian: ",
}
_EMBEDDINGS = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight")
_RENAMES = (
    (r"block\.0\.layer\.0\.SelfAttention\.relative_attention_bias", "relative_bias"),
    (r"final_layer_norm", "norm"),
    (r"layer\.0\.layer_norm", "self_attention_norm"),
    (r"^(decoder.*)layer\.1\.layer_norm", r"\1cross_attention_norm"),
    (r"layer\.\d\.layer_norm", "feed_forward_norm"),
    (r"layer\.0\.SelfAttention", "self_attention"),
    (r"layer\.1\.EncDecAttention", "cross_attention"),
    (r"layer\.\d\.DenseReluDense", "feed_forward"),
    (r"\.block\.", ".layers."),
    (r"\.q\.", ".query."),
    (r"\.k\.", ".key."),
    (r"\.v\.", ".value."),
    (r"\.o\.", ".output."),
    (r"\.wi(_0)?\.", ".inner."),
    (r"\.wi_1\.", ".gate."),
    (r"\.wo\.", ".outer."),
)


def load(model: Pretrained) -> Checkpoint:
    config = model.config
    description = _describe(model)
    weights = model.weights(description, _RENAMES, _EMBEDDINGS)
    pieces = [piece for piece in model.segmenter_pieces("spiece.model") if not piece.startswith("<extra_id_")]
    sentinels = range(len(pieces), description.target_vocabulary)  # they marked gaps in pretraining
    vocabulary = model.vocabulary("spiece.model", pieces + [f"<unused_{token}>" for token in sentinels])
    prefixes = {
        (task[1], task[2]): settings["prefix"]
        for name, settings in (config.get("task_specific_params") or {}).items()
        if (task := re.fullmatch(r"translation_(\w+)_to_(\w+)", name))
    } or USUAL_PREFIXES
    pairs = tuple(prefixes)
    pad, end = config.get("pad_token_id", 0), config.get("eos_token_id", 1)

    def frame(source: str, target: str) -> Frame:
        prefix = vocabulary.encode(prefixes[source, target]).tokens
        return Frame(prefix, (end,), (config.get("decoder_start_token_id") or pad,), end, (pad, *sentinels))

    return Checkpoint(model.name, model.fingerprint, description, vocabulary, vocabulary, pairs, frame, weights)


def _describe(model: Pretrained) -> TransformerDescription:
    config = model.config
    feed_forward = config.get("feed_forward_proj", "relu")
    # transformers 5 saves every T5 as tied, and keeps what the flag used to mean under another name.
    scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    return TransformerDescription(
        source_vocabulary=config["vocab_size"],
        target_vocabulary=config["vocab_size"],
        width=config["d_model"],
        heads=config["num_heads"],
        head_width=config["d_kv"],
        inner_width=config["d_ff"],
        encoder_layers=config["num_layers"],
        decoder_layers=config.get("num_decoder_layers") or config["num_layers"],
        activation=model.activation("gelu_new" if feed_forward == "gated-gelu" else feed_forward.split("-")[-1]),
        gated=feed_forward.startswith("gated-"),
        norm="rms",
        norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
        biases=False,
        tied="all" if scaled or "lm_head.weight" not in model.tensors else "none",
        positions="relative",
        relative_buckets=config.get("relative_attention_num_buckets", 32),
        relative_distance=config.get("relative_attention_max_distance", 128),
        output_scale=config["d_model"] ** -0.5 if scaled else 1.0,
    )
