"""The client portal: what a client may see of a project, and chats about it."""
