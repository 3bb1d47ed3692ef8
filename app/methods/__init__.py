"""Methods: a proposer with its checkers, and how a task is put to one."""
