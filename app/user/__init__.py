"""What comes from the user during a run: their consent, their interruptions and their code."""
