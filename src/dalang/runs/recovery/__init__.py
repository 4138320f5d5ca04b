"""Restarting interrupted runs, within the cap on automatic starts."""
