"""The crash drill: real tasks, under kills of the server, the agents and tmux."""
