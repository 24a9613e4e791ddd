"""Lessons: asking for them, saving them, learning them from repeats, and choosing which to tell."""
