"""One server at its usual size and at ten times that, and over half an hour."""
