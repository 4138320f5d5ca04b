"""Who may change which files."""
