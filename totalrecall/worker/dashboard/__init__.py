"""The routes under /ui, which give each view of the dashboard what it shows. They are no public API."""

from totalrecall.worker.dashboard import (
    briefing,
    comparing,
    contexts,
    files,
    home,
    lessons,
    memories,
    reports,
    searching,
    sessions,
    system,
)

BLUEPRINTS = (
    briefing.api,
    comparing.api,
    contexts.api,
    files.api,
    home.api,
    lessons.api,
    memories.api,
    reports.api,
    searching.api,
    sessions.api,
    system.api,
)
