"""The plain values that pass between the store and everything above it. Nothing here reads or writes."""
