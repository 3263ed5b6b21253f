"""Version 1 of the gRPC contracts, and their generated stubs."""
