"""Whatever translates a sentence."""
