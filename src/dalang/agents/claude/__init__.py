"""Claude Code, as its interactive terminal program."""
