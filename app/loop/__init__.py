"""The closed loop: looking, the frozen goal, and the places where it acts."""
