"""Languages that put no spaces between words."""

from termweave.languages.base import Language


class Unspaced(Language):
    spaced = False
    bleu_tokeniser = "char"


class Chinese(Unspaced):
    bleu_tokeniser = "zh"
