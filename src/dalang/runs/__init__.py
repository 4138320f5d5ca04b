"""Live agents in their worktrees: messages, questions, terminals and recovery."""
