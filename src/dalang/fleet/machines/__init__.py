"""Several machines, one backlog: the hub, sync and shared work."""
