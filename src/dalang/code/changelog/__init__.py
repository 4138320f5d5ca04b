"""Release notes for a project's users, written by an agent from tasks or commits."""
