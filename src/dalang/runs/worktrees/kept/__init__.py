"""Files that git does not hold, kept in the home after their worktree has gone."""
