"""What can be told of a task or a plan without planning: reachability, satisfiability, needless steps."""
