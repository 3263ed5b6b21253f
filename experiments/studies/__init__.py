"""The experiments of two papers on character models and spelling, rerun on our data."""
