"""The REST routes. Their models are also the source of the OpenAPI document."""

from totalrecall.worker.api import (
    analytics,
    contexts,
    memories,
    moving,
    observations,
    plugins,
    projects,
    reviewing,
    search,
    sessions,
    system,
    upkeep,
)

BLUEPRINTS = tuple(
    module.api
    for module in (
        memories,
        observations,
        search,
        sessions,
        reviewing,
        contexts,
        projects,
        analytics,
        moving,
        upkeep,
        plugins,
        system,
    )
)
