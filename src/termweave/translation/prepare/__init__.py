"""From a text to sentences with pins."""
