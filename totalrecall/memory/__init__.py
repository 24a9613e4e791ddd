"""The kinds of memory, and the one way to save, edit, review and forget one. Redaction is part of that."""
