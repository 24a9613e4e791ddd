"""What git knows: commits, merges, removed names, and who wrote a line. It is asked behind the hooks."""
