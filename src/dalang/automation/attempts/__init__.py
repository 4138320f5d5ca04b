"""Best of N: several agents each try one task, and the best attempt lands."""
