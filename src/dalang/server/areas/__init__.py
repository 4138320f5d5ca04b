"""The optional parts of the page, which stay out of the sidebar until they are wanted."""
