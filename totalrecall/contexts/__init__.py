"""Named contexts: reusable Markdown with versions, written by hand or drawn from a conversation."""
