"""Finding plans: grounding, compilation to STRIPS, and the call to pyperplan."""
