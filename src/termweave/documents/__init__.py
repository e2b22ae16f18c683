"""File formats: each yields segments and writes their translations back."""
