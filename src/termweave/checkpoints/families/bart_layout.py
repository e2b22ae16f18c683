"""The configuration and tensor names that Marian and M2M100 both inherit from BART."""

from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.families.pretrained import Pretrained
from termweave.errors import ModelError

EMBEDDINGS = (
    "model.shared.weight",
    "model.encoder.embed_tokens.weight",
    "model.decoder.embed_tokens.weight",
    "lm_head.weight",
)
RENAMES = (
    (r"^model\.", ""),
    (r"^final_logits_bias", "output.bias"),
    (r"self_attn", "self_attention"),
    (r"encoder_attn", "cross_attention"),
    (r"final_layer_norm", "feed_forward_norm"),
    (r"layer_norm", "norm"),
    (r"q_proj", "query"),
    (r"k_proj", "key"),
    (r"v_proj", "value"),
    (r"out_proj", "output"),
    (r"fc1", "feed_forward.inner"),
    (r"fc2", "feed_forward.outer"),
)


def describe(model: Pretrained) -> TransformerDescription:
    config = model.config
    for size in ("attention_heads", "ffn_dim"):
        if config[f"encoder_{size}"] != config[f"decoder_{size}"]:
            raise ModelError(f"{model.name}: its encoder and decoder differ in {size}, which is not supported")
    width, heads = config["d_model"], config["encoder_attention_heads"]
    untied = config.get("tie_word_embeddings") is False and "lm_head.weight" in model.tensors
    return TransformerDescription(
        source_vocabulary=config["vocab_size"],
        target_vocabulary=config["vocab_size"],
        width=width,
        heads=heads,
        head_width=width // heads,
        inner_width=config["encoder_ffn_dim"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        activation=model.activation(config["activation_function"]),
        tied="none" if untied else "all",
        embedding_scale=width**0.5 if config["scale_embedding"] else 1.0,
        attention_scale=(width // heads) ** -0.5,
    )
