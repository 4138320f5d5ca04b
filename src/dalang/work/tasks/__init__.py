"""Tasks: a piece of work, its phases, and the run that does it."""
