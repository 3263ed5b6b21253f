"""Cross-lingual product search that survives misspellings."""

__version__ = "0.1.0"
