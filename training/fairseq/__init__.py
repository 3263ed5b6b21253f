"""Running fairseq, which needs an older Python than ours and so has an environment of its own."""
