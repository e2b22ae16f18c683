"""Sentences, subwords, protected spans, inline tags and word forms."""
