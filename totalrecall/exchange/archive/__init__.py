"""Exporting memories to a file, and importing one."""
