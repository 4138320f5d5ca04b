"""Stored notifications: one for each cause, however often the cause is seen."""
