"""Comparing versions, and ending the server so that its supervisor installs a newer one."""
