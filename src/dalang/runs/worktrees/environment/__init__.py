"""What a worktree's agent and commands inherit. `build.environment_of` is the one way in."""
