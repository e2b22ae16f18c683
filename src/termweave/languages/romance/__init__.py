"""Romance languages. The modules here are shared; each language brings its word classes, endings and conjugation."""
