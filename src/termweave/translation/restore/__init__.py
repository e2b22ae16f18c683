"""From the best drafts to the finished text."""
