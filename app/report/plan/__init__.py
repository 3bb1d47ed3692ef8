"""The page of one plan: its verdict, its states, and its causal links or Gantt chart."""
