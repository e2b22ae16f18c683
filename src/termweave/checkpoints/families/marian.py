"""Marian models, as OPUS-MT publishes them."""

import re
from dataclasses import replace
from pathlib import Path

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.coverage import ANY_LANGUAGE, script_of
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.families import bart_layout
from termweave.checkpoints.families.pretrained import Pretrained, read_json
from termweave.errors import ModelError
from termweave.languages.codes import recognise

NEEDED_FILES = (("source.spm",), ("target.spm",), ("vocab.json",))
# OPUS's own codes, and those of varieties that would otherwise pass for their whole language.
_OWN_CODES = {"pob": "pt-BR", "zht": "zh-Hant", "zhs": "zh-Hans", "hbs": "sh", "zlm": "ms", "zlm_Latn": "ms-Latn"}
_OWN_CODES |= {"mo": "ro-MD", "mol": "ro-MD", "prs": "fa-AF", "cnr": "sr-ME", "swc": "sw-CD"}


def load(model: Pretrained) -> Checkpoint:
    config, tokenizer = model.config, model.optional_json("tokenizer_config.json")
    description = _describe(model)
    weights = model.weights(description, bart_layout.RENAMES, bart_layout.EMBEDDINGS)
    source_ids = read_json(model.folder / "vocab.json")
    target_ids = read_json(model.folder / "target_vocab.json") if tokenizer.get("separate_vocabs") else source_ids
    source = model.vocabulary("source.spm", model.pieces(source_ids, description.source_vocabulary))
    target = model.vocabulary("target.spm", model.pieces(target_ids, description.target_vocabulary))

    sources, targets = _named_languages(model, tokenizer.get("source_lang"), tokenizer.get("target_lang"))
    prefixes: dict[str, tuple[int, ...]] = dict.fromkeys(targets, ())
    if marks := _language_marks(source_ids):
        prefixes = {tag: (token,) for tag, token in _marks_by_language(marks).items()}
    if not prefixes:
        raise ModelError(f"{model.name}: doesn't say what it translates into; set target_lang in tokenizer_config.json")
    pairs = tuple((source, target) for source in sources for target in sorted(prefixes) if source != target)
    start, end = config["decoder_start_token_id"], config["eos_token_id"]
    banned = tuple(sorted({config["pad_token_id"], *_language_marks(target_ids).values()} - {end}))
    source_end = source_ids["</s>"]

    def frame(source: str, target: str) -> Frame:
        return Frame(prefixes[target], (source_end,), (start,), end, banned)

    return Checkpoint(model.name, model.fingerprint, description, source, target, pairs, frame, weights)


def _describe(model: Pretrained) -> TransformerDescription:
    description = replace(bart_layout.describe(model), pre_norm=False, output_bias="final_logits_bias" in model.tensors)
    if model.config.get("share_encoder_decoder_embeddings", True):
        return description
    return replace(
        description,
        target_vocabulary=model.config.get("decoder_vocab_size") or description.source_vocabulary,
        tied="target" if description.tied == "all" else "none",
    )


def _language_marks(ids: dict[str, int]) -> dict[str, int]:
    """A model with several target languages is told which by a first token such as >>fra<<."""
    return {piece[2:-2]: token for piece, token in ids.items() if piece.startswith(">>") and piece.endswith("<<")}


def _marks_by_language(marks: dict[str, int]) -> dict[str, int]:
    """Where a language has a mark with its usual script, that had the training text: >>cmn_Hans<<, not >>cmn<<."""
    tokens = {tag: marks[code] for code in sorted(marks, reverse=True) if (tag := _tag(code))}
    return {tag: tokens.get(f"{tag}-{script_of(tag).replace('Kore', 'Hang')}", token) for tag, token in tokens.items()}


def _tag(code: str) -> str | None:
    return _OWN_CODES.get(code) or recognise(code)


def _named_languages(model: Pretrained, source: str | None, target: str | None) -> tuple[list[str], list[str]]:
    if not (source and target) and (named := re.search(r"opus-mt.*-([^-]+)-([^-]+)$", Path(model.name).name)):
        source, target = named.groups()
    sources = _languages((source or "").split("+"))
    # A group such as "ROMANCE" or "gem" has its members listed only on the model's card.
    return sources or _card_languages(model.folder / "README.md") or [ANY_LANGUAGE], _languages([target or ""])


def _card_languages(card: Path) -> list[str]:
    text = card.read_text("utf-8", errors="replace") if card.is_file() else ""
    listed = re.search(r"^language: *\n((?: *- .*\n)+)", text, re.MULTILINE)
    languages = _languages(re.findall(r"\w+", listed[1])) if listed else []
    return languages if len(languages) > 2 else []


def _languages(codes: list[str]) -> list[str]:
    return [tag for tag in dict.fromkeys(map(_tag, codes)) if tag and tag != ANY_LANGUAGE]
