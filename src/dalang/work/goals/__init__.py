"""Goal mode: an agent is sent back to work until its task's condition holds."""
