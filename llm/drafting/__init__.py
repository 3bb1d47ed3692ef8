"""Have a model write parts of a domain pack."""
