"""Pretrained families, each read into the one Transformer description."""
