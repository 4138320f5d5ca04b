"""The `dalang` command: a thin client of the HTTP API."""
