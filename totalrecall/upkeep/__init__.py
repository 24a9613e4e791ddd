"""Looking after a store: backups, retention, consolidation, staleness, health and reports."""
