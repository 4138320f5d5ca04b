"""The merge queue: the target only ever moves to the exact commit that was verified."""
