"""The login to GitHub, and the client that other features reach it through."""
