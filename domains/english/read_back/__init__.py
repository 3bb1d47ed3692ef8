"""Say a goal in English. Start at goal.py."""
