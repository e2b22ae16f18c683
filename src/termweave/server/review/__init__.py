"""Translated documents that people correct, segment by segment."""
