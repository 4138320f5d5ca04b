"""Claude Code and Codex as their real TUIs: hooks, keys, pastes and screens stay in here."""
