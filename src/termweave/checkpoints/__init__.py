"""Stored models: the model folder, and pretrained families read into one description."""
