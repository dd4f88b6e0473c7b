"""Accuracy and speed beside peers. `python -m benchmarks DATA` runs them all."""
