"""What every format is built on: the document, its source buffer and inline codes."""
