"""Custom agents that a run's CLI can delegate to, and per-phase orchestration."""
