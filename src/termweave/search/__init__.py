"""One beam search, and the allocators that fill its beam."""
