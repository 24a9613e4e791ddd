"""The routes under /ui, which give each view of the dashboard what it shows. They are no public API."""

from totalrecall.worker.dashboard import memories, sessions, system

BLUEPRINTS = (memories.api, sessions.api, system.api)
