"""A task in the user's own hands: its worktree, a shell there, and their own checkout."""
