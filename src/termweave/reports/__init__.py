"""Review pages and plots."""
