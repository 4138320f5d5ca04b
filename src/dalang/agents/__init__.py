"""One adapter per agent CLI. All knowledge of a CLI lives in its adapter."""
