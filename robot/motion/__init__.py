"""Where the hand goes: viewpoints, checked paths, and their rehearsal in a dry run."""
