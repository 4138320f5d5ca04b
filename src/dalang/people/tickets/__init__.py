"""Requests from outside: the public help center, GitHub issues, and their triage."""
