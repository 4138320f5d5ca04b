"""Adding many tasks at once, from a plan or a tracker's export."""
