"""BM25 product search."""
