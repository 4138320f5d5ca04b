"""What specialists and people write to each other."""
