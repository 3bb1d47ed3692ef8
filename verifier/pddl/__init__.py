"""The PDDL model: plain immutable data that knows how to print itself."""
