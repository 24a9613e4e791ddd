"""The REST routes. Their models are also the source of the OpenAPI document."""

from totalrecall.worker.api import memories, system

BLUEPRINTS = (system.api, memories.api)
