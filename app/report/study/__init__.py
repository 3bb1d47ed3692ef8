"""The tables and the page of `compare` and `bench`."""
