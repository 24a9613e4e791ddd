"""What is derived from a session's records: its summary, open work, fixes and noticed rules."""
