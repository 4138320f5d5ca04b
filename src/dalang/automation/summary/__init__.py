"""What happened while you were away."""
