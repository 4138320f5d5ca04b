"""Three machines in network namespaces of their own, under faults."""
