"""Codex, as its interactive terminal program."""
