"""What each object is called and what colour it has, from its looks."""
