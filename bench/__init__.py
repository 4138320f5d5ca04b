"""Speed as ratios to a baseline in the same run, and the crash drill."""
