"""From an instruction's words to its readings. Start at parser.py."""
