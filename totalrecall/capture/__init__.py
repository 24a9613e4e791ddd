"""From the spool and from transcripts to events, and from events to records of what happened."""
