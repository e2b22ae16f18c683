"""Translations on their way to a reviewer and back."""
