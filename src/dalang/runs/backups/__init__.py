"""One archive of a home and of its projects' Dalang refs. Both directions need no server."""
