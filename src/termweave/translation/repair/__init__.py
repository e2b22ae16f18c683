"""Drafts, their faults, and the remedies."""
