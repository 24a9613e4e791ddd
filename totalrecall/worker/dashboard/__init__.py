"""The routes under /ui, which give each view of the dashboard what it shows. They are no public API."""

from totalrecall.worker.dashboard import briefing, contexts, files, home, memories, reports, sessions, system

BLUEPRINTS = (briefing.api, contexts.api, files.api, home.api, memories.api, reports.api, sessions.api, system.api)
