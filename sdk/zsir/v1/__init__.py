"""Code generated from proto/zsir/v1 by `make proto`."""
