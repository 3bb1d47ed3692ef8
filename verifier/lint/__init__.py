"""What is wrong or doubtful in a domain and its problems, all in one pass. Start at `checks.py`."""
