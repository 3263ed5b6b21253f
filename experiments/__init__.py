"""A/B comparison and benchmarks."""
