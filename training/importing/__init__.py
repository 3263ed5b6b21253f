"""Making a variant of a model that was trained elsewhere."""
