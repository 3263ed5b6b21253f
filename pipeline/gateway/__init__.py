"""The gateway: one pipeline behind gRPC and HTTP, with batching and a cache."""
