"""What comes from the user during a run: consent, interruptions and code."""
