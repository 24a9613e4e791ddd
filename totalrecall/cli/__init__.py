"""The `totalrecall` command."""
