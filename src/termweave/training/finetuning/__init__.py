"""Continuing the training of a Transformer."""
