"""The page of one plan: its verdict, what each step changes, and the causal links."""
