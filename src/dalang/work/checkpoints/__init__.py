"""The agent's own note of what comes next. Most of this works in any repository, serverless."""
