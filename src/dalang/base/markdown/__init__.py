"""Untrusted Markdown as safe HTML, and as a file to download."""
