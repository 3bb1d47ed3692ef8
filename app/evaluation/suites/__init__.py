"""The papers' tables, a suite for each. Start at running.py."""
