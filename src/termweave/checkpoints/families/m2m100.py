"""M2M100 and NLLB: one network for many languages, each named by a token."""

import re
from dataclasses import replace
from itertools import permutations, takewhile

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.families import bart_layout
from termweave.checkpoints.families.pretrained import TOKENIZER, Pretrained, read_json
from termweave.errors import ModelError
from termweave.languages.base import word_set
from termweave.languages.codes import recognise

_SEGMENTER = "sentencepiece.bpe.model"
NEEDED_FILES = ((_SEGMENTER, TOKENIZER), ("special_tokens_map.json", "tokenizer_config.json"))

# Those of facebook/m2m100_418M, so that it is only suggested for a pair that it covers.
LANGUAGES = word_set(
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fil fr fy ga gd gl gu ha he hi hr ht hu "
    "hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my nb ne nl nso oc or pa pl ps pt ro "
    "ru sd si sk sl so sq sr ss su sv sw ta th tn tr uk ur uz vi wo xh yi yo zh zu"
)

_SPECIAL_PIECES = ("<s>", "<pad>", "</s>", "<unk>")
_is_mark = re.compile(r"__[a-z]{2,3}__|[a-z]{3}_[A-Z][a-z]{3}").fullmatch
# Codes that are not standard, or that name one variety of a language which users ask for as a whole.
_OWN_CODES = {"ns": "nso", "pbt_Arab": "ps", "quy_Latn": "qu", "fuv_Latn": "ff", "azb_Arab": "az-Arab"}


def load(model: Pretrained) -> Checkpoint:
    config = model.config
    description = replace(bart_layout.describe(model), positions="m2m100")
    weights = model.weights(description, bart_layout.RENAMES, bart_layout.EMBEDDINGS)
    tokenizer = model.optional_json("tokenizer_config.json")
    if (model.folder / "vocab.json").is_file():
        ids = read_json(model.folder / "vocab.json")
    elif "m2m100" in tokenizer.get("tokenizer_class", "").lower():
        raise ModelError(f"{model.name}: has no vocab.json")
    else:  # NLLB: SentencePiece's own order, with four special pieces in place of its three
        pieces = dict.fromkeys([*_SPECIAL_PIECES, *model.segmenter_pieces(_SEGMENTER)])
        # A tokenizer.json has the marks among its pieces.
        ids = {piece: token for token, piece in enumerate(takewhile(lambda piece: not _is_mark(piece), pieces))}
    ordinary = len(ids)
    marks = _language_marks(model, ordinary)
    vocabulary = model.vocabulary(_SEGMENTER, model.pieces(ids | marks, description.target_vocabulary))

    languages: dict[str, int] = {}
    for mark, token in marks.items():
        code = _OWN_CODES.get(mark.strip("_"), mark.strip("_"))
        if tag := recognise(code):
            languages.setdefault(tag, token)
    pairs = tuple(permutations(languages, 2))
    start, end = config["decoder_start_token_id"], config["eos_token_id"]
    banned = (ids["<s>"], ids["<pad>"], *range(ordinary, description.target_vocabulary))

    def frame(source: str, target: str) -> Frame:
        source_mark, target_mark = languages[source], languages[target]
        if tokenizer.get("legacy_behaviour"):
            return Frame((), (end, source_mark), (start, target_mark), end, banned)
        return Frame((source_mark,), (end,), (start, target_mark), end, banned)

    return Checkpoint(model.name, model.fingerprint, description, vocabulary, vocabulary, pairs, frame, weights)


def _language_marks(model: Pretrained, first: int) -> dict[str, int]:
    """The language tokens. Newer folders give their ids; in older ones they follow the pieces, in the listed order."""
    settings = model.optional_json("special_tokens_map.json") | {
        key: value for key, value in model.optional_json("tokenizer_config.json").items() if value
    }
    marks = {added["content"]: int(token) for token, added in settings.get("added_tokens_decoder", {}).items()}
    if not any(map(_is_mark, marks)) and not (model.folder / _SEGMENTER).is_file():
        marks = {added["content"]: added["id"] for added in model.optional_json(TOKENIZER)["added_tokens"]}
    if not any(map(_is_mark, marks)):
        listed = settings.get("additional_special_tokens") or settings.get("extra_special_tokens") or ()
        names = (mark if isinstance(mark, str) else mark["content"] for mark in listed)
        marks = {mark: token for token, mark in enumerate(filter(_is_mark, names), first)}
    marks = {mark: token for mark, token in marks.items() if _is_mark(mark)}
    if not marks:
        raise ModelError(f"{model.name}: its tokenizer's files list no language tokens")
    return marks
