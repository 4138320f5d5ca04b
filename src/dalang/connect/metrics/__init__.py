"""`/metrics` for Prometheus. Nothing is imported or counted before the first scrape."""
