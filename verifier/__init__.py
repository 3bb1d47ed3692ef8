"""Read PDDL and plans, validate them, call planners, and revise proposals."""
