"""Runs: one agent or shell process in a tmux pane, which outlives the server."""
