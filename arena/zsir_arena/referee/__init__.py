"""The clock and the conduct of matches, against a seat interface. No gRPC, no processes."""
