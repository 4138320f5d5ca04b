"""The team board: cards for work that people do, and the members who do it."""
