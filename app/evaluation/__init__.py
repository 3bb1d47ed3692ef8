"""`compare`, `cases` and `bench`, with the long runs that they share."""
