"""Compile a task to STRIPS, and solve that with pyperplan. Start at solver.py."""
