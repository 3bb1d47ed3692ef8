"""Take needless steps out of demonstrations, and put missing ones in."""
