"""Neural machine translation that obeys your glossary, offline and fast."""
