"""A run's terminal, carried to and from any number of viewers."""
