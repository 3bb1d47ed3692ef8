"""A goal is frozen only when something that could have refused it vouches for it."""
