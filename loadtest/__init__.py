"""Load generation against a running gateway."""
