"""Lint for a whole pack: its description and invariants, on top of `verifier.lint`.

Start at linting.py.
"""
