"""Disk use, orphaned folders, clean-up and retention."""
