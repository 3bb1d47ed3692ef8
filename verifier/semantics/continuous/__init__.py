"""Change in continuous time (PDDL+): processes, events and effects with `#t`."""
