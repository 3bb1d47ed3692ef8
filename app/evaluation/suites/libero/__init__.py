"""LIBERO as the judge: its simulator runs in another interpreter, as a user's robot."""
