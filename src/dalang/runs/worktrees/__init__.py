"""Worktrees under the home: a branch, a folder and a port for each piece of work."""
