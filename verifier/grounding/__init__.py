"""From a task to its ground actions and formulas, for planners and analyses."""
