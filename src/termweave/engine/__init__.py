"""The CPU engine for Transformers, which needs no PyTorch."""
