"""Which unlanded tasks change the same files, and which of them would conflict."""
