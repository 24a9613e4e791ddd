"""Benchmarks: `python -m tests.benchmarks`. They print figures, and are never part of the tests."""
