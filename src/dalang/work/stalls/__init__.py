"""When a turn ends and the work has not: wait, remind, retry, or ask a person."""
