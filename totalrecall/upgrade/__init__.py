"""All that knows of an earlier release's data. It brings that forward once, and nothing else looks back."""
