"""The back end for language models behind a server that speaks OpenAI's chat API."""
