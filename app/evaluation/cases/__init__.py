"""Cases with known mistakes. Start at generating.py."""
