"""More work on a task that was finished, landed or cancelled, in the same conversation."""
