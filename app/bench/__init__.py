"""The skills' benchmark, and the judges that read the simulator's true state."""
