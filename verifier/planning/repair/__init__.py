"""Make a broken plan valid with few edits. Start at repairer.py."""
