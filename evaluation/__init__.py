"""Replay of test pairs, metrics and significance."""
