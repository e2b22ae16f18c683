"""Czech words, from patterns of declension and conjugation that are checked against simplemma's word list."""
