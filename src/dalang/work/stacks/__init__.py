"""Bringing a task's branch up to date with its base, or with the task that it is stacked on."""
