"""Corpora, the trainer and the builders of every shipped model."""
