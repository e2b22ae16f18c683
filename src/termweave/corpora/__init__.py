"""Sentence pairs from parallel text, translation memories and bilingual documents."""
