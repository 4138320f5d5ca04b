"""Confining agents and projects' commands: what each may reach, and what was refused."""
