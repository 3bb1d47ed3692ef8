"""Why a plan fails, and the edit that would get it past that. Start at diagnosis.py."""
