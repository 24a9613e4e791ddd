"""Which project a folder or a name stands for: identity, aliases, merging and exclusions."""
