"""A personal Hermes agent for each end user: chat, realtime, files, screen and daily run."""
