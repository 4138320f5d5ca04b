"""Agents that speak the Agent Client Protocol. In the server, nothing here imports its SDK."""
