"""What may land: one inspection of a task's work, at its finish and again in the merge queue."""
