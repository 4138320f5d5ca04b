"""Tasks that start at set times."""
