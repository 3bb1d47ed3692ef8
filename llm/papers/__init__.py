"""The published methods, each as a proposer, a checker or both."""
