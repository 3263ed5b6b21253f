"""The three stages: an engine, a servicer and a client each."""
