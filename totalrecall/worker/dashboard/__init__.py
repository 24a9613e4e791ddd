"""The routes under /ui, which give each view of the dashboard what it shows. They are no public API."""

from totalrecall.worker.dashboard import files, home, memories, sessions, system

BLUEPRINTS = (files.api, home.api, memories.api, sessions.api, system.api)
