"""Strings in YAML: the locale files of Rails, and plain nested ones."""
