"""The pydantic models that operations take and return. They are apart from `results`, as they are slow to load."""

from totalrecall.contexts.model import (
    CodeRef,
    Context,
    ContextStats,
    ConversationMessage,
    Fields,
    Filters,
    LibraryStats,
    MLArtifacts,
    Model,
    VersionEntry,
)
from totalrecall.exchange.archive.importing import BadRecord
from totalrecall.exchange.legacy.adoption import older_database
from totalrecall.exchange.legacy.reccall_files import Migration
from totalrecall.exchange.legacy.rows import (
    CheckpointRow,
    MessageRow,
    ObservationRow,
    PromptRow,
    Row,
    SessionRow,
    SummaryRow,
)
from totalrecall.upkeep.report_json import CamelCase, Counts, ReportJson, ReportOverview, SessionFigures

__all__ = [
    "BadRecord",
    "CamelCase",
    "CheckpointRow",
    "CodeRef",
    "Context",
    "ContextStats",
    "ConversationMessage",
    "Counts",
    "Fields",
    "Filters",
    "LibraryStats",
    "MLArtifacts",
    "MessageRow",
    "Migration",
    "Model",
    "ObservationRow",
    "PromptRow",
    "ReportJson",
    "ReportOverview",
    "Row",
    "SessionFigures",
    "SessionRow",
    "SummaryRow",
    "VersionEntry",
    "older_database",
]
