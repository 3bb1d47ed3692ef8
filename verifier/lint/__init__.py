"""What is wrong or doubtful in a domain and its problems. Start at `linter.py`."""
