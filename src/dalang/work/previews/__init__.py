"""A project's `preview` command, served from a task's worktree."""
