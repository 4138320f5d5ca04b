"""Text for a run: stored first, then typed into its terminal whole, once and in order."""
