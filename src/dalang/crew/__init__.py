"""Specialists who own a part of a system, remember it, and work together by mail."""
