"""Saving, editing, reviewing and forgetting memories on request."""
