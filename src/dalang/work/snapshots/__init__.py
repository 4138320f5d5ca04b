"""Snapshots: automatic copies of a worktree, as git commits off its branch."""
