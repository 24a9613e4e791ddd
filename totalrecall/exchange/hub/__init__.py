"""Sharing projects between machines through PostgreSQL. `docs/hub.md` has the design."""
