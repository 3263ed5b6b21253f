"""Translation into the catalog's language."""
