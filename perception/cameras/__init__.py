"""Real and recorded cameras, and where they are mounted."""
