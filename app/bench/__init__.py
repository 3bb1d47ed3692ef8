"""Benchmark tasks and their judges."""
