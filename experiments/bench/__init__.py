"""Benchmarks: each measures shopglot beside its peers in one run, and gives a `Report`."""
