"""Who did what: the events that a request caused, with its credential."""
