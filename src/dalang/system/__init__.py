"""git, tmux and processes: the only code that starts programs."""
