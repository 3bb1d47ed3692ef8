"""The JSON in a model's reply, and the schemas that it is held to."""
