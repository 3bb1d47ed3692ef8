"""From PDDL text to the model, keeping track of where everything was written."""
