"""Keeps the memory healthy and reports on it."""
