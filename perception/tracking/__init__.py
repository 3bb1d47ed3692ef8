"""Know each object again, from one view and one look to the next."""
