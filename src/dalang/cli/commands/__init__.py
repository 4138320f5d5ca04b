"""One module per command or group, imported only when that command runs."""
