"""Sharing projects between machines through PostgreSQL. `docs/internals/hub-protocol.md` has the design."""
