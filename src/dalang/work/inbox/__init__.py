"""All that waits for a person."""
