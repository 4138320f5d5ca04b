"""Projects: a git repository that the user trusts, and its settings."""
