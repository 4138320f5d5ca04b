"""Signed events, posted to other programs."""
