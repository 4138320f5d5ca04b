"""The team's board, tickets and the clients' portal."""
