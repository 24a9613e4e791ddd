"""Total Recall: a local memory for AI coding assistants."""

from __future__ import annotations

from typing import TYPE_CHECKING

from totalrecall.errors import AmbiguousProject, InvalidInput, NotFound, RecallError, StoreUnavailable
from totalrecall.version import __version__

if TYPE_CHECKING:
    from os import PathLike

    from totalrecall.sdk import TotalRecall

__all__ = [
    "AmbiguousProject",
    "InvalidInput",
    "NotFound",
    "RecallError",
    "StoreUnavailable",
    "__version__",
    "create_total_recall",
]


def create_total_recall(
    project: str | None = None,
    data_dir: str | PathLike[str] | None = None,
    skip_migrations: bool = False,
) -> TotalRecall:
    """Open the memory of `project`, by default that of the repository around the working folder."""
    from totalrecall.sdk import TotalRecall

    return TotalRecall(project, data_dir, skip_migrations)
