"""The way of a sentence from source text to result."""
