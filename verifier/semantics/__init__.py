"""What conditions and steps mean: states, three-valued truth and transitions."""
