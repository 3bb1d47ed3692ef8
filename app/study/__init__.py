"""What `compare` and `bench` share: long runs that resume, statistics, and reports."""
