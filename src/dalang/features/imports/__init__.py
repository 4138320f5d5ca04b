"""Adding many tasks at once, from a Markdown checklist or a CSV file."""
