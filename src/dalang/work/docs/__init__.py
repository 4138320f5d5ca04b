"""A project's Markdown, read live from its repository."""
