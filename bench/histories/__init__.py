"""Untidy histories of agents and users, with the four promises checked after each step."""
