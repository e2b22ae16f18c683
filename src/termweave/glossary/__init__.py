"""Glossary entries, their readers and their matching."""
