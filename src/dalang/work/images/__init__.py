"""Images that come with a task. They are kept in the home, never in its worktree."""
