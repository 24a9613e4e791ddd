"""The local HTTP server and its background threads."""
