"""A run's settings, and the presets."""
