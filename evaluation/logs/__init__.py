"""From a raw query log to test pairs, and to what misspelling costs a store."""
