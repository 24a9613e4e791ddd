"""What is derived from a session's records: its tasks, its summary and its open work."""
