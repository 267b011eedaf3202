"""Carries the protocol between the referee and bots."""

import os

# gRPC reads this as it loads. Its fork handlers can crash a child between fork and exec.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
# Its own log would let any stranger with a bad TLS handshake fill ours.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
