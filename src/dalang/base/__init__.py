"""What every other area stands on: people, projects, prompts and the sandbox."""
