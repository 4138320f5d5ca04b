"""Sending a task that conflicts, or fails its tests, back to an agent."""
