"""Tasks, from the backlog to a tested landing."""
