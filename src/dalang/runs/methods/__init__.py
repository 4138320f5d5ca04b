"""Methods: which skills an agent uses in each phase of a task."""
