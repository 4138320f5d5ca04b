"""A project's code: its files, its graph and the operations on it, its branches and worktrees."""
