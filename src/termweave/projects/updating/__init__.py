"""Writing a translated file anew from what it holds, what is carried into it, and new translations."""
