"""Running models that were trained elsewhere."""

from .model import ImportedModel, open_files, open_neural

__all__ = ["ImportedModel", "open_files", "open_neural"]
