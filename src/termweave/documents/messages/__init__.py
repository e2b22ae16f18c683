"""The strings of programs, which PO, XLIFF, JSON and Android files all hold: placeholders, branches and access keys."""
