"""Sharing knowledge and contexts with a team, as Markdown files in git."""
