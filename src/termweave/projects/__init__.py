"""Keeping a project translated: its project file, its lock, and the commands that work on them."""
