"""Moving memories in and out: other programs' files, and repositories shared with a team."""
