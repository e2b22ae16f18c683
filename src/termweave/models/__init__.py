"""The PyTorch models, written to be read beside their papers."""
