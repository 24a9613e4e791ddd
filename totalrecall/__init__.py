"""Total Recall: a local memory for AI coding assistants."""

from __future__ import annotations

from totalrecall.version import __version__

TYPE_CHECKING = False  # every command imports this file, and `typing` would be a sixth of a quick one's time
if TYPE_CHECKING:
    from os import PathLike

    from totalrecall.errors import AmbiguousProject, InvalidInput, NotFound, RecallError, StoreUnavailable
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


def __getattr__(name: str) -> object:
    """Give the errors, which are imported only once one is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from totalrecall import errors

    return getattr(errors, name)
