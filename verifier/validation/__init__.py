"""Run a plan on a task, and give the verdict. Start at check.py."""
