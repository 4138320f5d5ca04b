"""Servers that are watched, audited and hardened over SSH."""
