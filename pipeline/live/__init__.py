"""Live A/B runs: who gets which variant, and the record of what each answered."""
