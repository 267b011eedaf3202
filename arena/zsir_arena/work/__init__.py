"""Jobs that build, check and play snapshots, and the worker processes that do them."""
