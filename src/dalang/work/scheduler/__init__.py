"""Autopilot: starts backlog tasks as places come free, and lands what passes."""
