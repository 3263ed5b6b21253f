"""Fitting the shipped models to one store, from its catalog and its query log."""
