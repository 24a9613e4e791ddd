"""The REST routes. Their models are also the source of the OpenAPI document."""

from totalrecall.worker.api import (
    analytics,
    asking,
    contexts,
    doors,
    lessons,
    memories,
    observations,
    plugins,
    projects,
    reviewing,
    search,
    sessions,
    system,
    transfer,
    upkeep,
)

BLUEPRINTS = tuple(
    module.api
    for module in (
        memories,
        observations,
        search,
        sessions,
        asking,
        reviewing,
        doors,
        lessons,
        contexts,
        projects,
        analytics,
        transfer,
        upkeep,
        plugins,
        system,
    )
)
