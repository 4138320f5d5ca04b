"""Landing by way of a pull request on GitHub."""
