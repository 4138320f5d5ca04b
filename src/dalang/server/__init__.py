"""Assembles the features and serves the API, the event stream and the page."""
