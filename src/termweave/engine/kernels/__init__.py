"""The engine's arithmetic: Python functions that are traced once and compiled for the CPU at hand."""
