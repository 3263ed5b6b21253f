"""Variants against a baseline: quality, cost, a recommendation and a report."""
