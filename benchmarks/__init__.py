"""Timings and long measurements. `make bench` runs them; CI does not."""
