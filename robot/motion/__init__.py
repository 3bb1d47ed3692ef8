"""Where the hand goes: the arm interface, viewpoints, paths, collisions and detours."""
