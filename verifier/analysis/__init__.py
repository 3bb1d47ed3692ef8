"""What can be told without planning: reachability, satisfiability, needless steps."""
