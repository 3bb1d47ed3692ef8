"""Finding plans. Start at portfolio.py."""
