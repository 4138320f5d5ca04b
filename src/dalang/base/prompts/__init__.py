"""What agents are told: template files that a project can override."""
