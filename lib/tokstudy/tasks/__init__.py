"""Benchmarks as data: what to read, and how a row becomes a question."""
