"""A user's own arm: the public interface, and what puts it behind the guards."""
