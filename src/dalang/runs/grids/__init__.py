"""Named grids of terminals, kept for each admin."""
