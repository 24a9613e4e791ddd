"""Finds memories and decides what an assistant is told."""
