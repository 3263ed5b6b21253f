"""Load on a gateway, or on anything else that answers queries, and what it cost."""
