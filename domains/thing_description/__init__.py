"""W3C Thing Descriptions: reading them, and turning them into packs."""
