"""Turns editor events and explicit saves into memories."""
