"""Training examples with terms."""
