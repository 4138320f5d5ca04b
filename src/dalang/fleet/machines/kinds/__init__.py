"""What is synced, beside the kinds that other features add."""
