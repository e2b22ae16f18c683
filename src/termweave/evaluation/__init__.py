"""BLEU, chrF, term accuracy and alignment error rate."""
