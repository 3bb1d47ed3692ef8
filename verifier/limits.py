"""How much the verifier takes on before it refuses. docs/reference/pddl.md lists these."""

FILE_BYTES = 256 * 2**20
NESTING = 150
"""Parentheses inside one another.

Formulas are walked recursively, so this protects the stack.
"""
BINDINGS = 5_000_000
"""Objects tried for quantified variables in one state."""
PLAN_BINDINGS = 50_000_000
"""The same over a whole plan, not counting the first `FREE_BINDINGS` of each state."""
FREE_BINDINGS = 10_000
VARIABLES = 200
"""In one list of parameters or quantified variables."""
CONSTRAINTS = 500_000
"""Combinations of objects for the variables around trajectory constraints.

Each is followed by itself.
"""
CACHED_STEPS = 200_000
OPERATORS = 100_000
"""Ground steps, and STRIPS operators, in a task handed to the planner."""
STATES = 500_000
"""That the exhaustive search keeps."""
TRIGGERS = 200_000
"""Ground processes, or ground events."""
EVENT_ROUNDS = 1000
"""Of events that set each other off at one instant."""
STOPS = 100_000
"""Times at which a run looks at its moving fluents."""
