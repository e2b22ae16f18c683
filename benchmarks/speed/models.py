"""The models that the benchmark needs in CTranslate2's format, and a model of OPUS-MT's shape."""

import io
import json
import shutil
from pathlib import Path

OPUS_VOCABULARY = 58_000


def convert(model: str, folder: Path) -> str:
    if not (folder / "source.model").exists():
        from ctranslate2.converters import TransformersConverter
        from transformers.utils import cached_file

        TransformersConverter(model).convert(str(folder), quantization="int8", force=True)
        found = (
            cached_file(model, name, _raise_exceptions_for_missing_entries=False)
            for name in ("source.spm", "spiece.model")
        )
        shutil.copy(next(filter(None, found)), folder / "source.model")
    return str(folder)


def opus_shaped(folder: Path, text: list[str]) -> str:
    """Random weights: 6+6 layers, width 512, 58,000 tokens."""
    if not (folder / "model.safetensors").exists():
        import torch
        from sentencepiece import SentencePieceTrainer
        from transformers import MarianConfig, MarianMTModel

        folder.mkdir(parents=True, exist_ok=True)
        segmenter = io.BytesIO()
        SentencePieceTrainer.train(sentence_iterator=iter(text), model_writer=segmenter, vocab_size=500, minloglevel=2)
        for name in ("source.spm", "target.spm"):
            (folder / name).write_bytes(segmenter.getvalue())
        pieces = ["</s>", "<unk>", *(f"▁w{number}" for number in range(OPUS_VOCABULARY - 3)), "<pad>"]
        (folder / "vocab.json").write_text(json.dumps({piece: token for token, piece in enumerate(pieces)}))
        (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": "en", "target_lang": "de"}))
        sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
        config = MarianConfig(
            vocab_size=OPUS_VOCABULARY,
            d_model=512,
            activation_function="swish",
            scale_embedding=True,
            pad_token_id=OPUS_VOCABULARY - 1,
            decoder_start_token_id=OPUS_VOCABULARY - 1,
            eos_token_id=0,
            **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
        )
        torch.manual_seed(0)
        MarianMTModel(config).save_pretrained(folder)
    return str(folder)
