"""A night of untidy agents: how often a person is needed, with Dalang and without."""
