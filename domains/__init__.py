"""Domain packs and their loader."""
