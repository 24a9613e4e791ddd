"""The Python SDK. It opens the database itself, so it works with or without a worker, from any thread."""

from totalrecall.capture.forgetting import Forgotten
from totalrecall.recall.indexer import EmbeddingStats
from totalrecall.sdk.results import Entry, Matches, Observation, SearchResult, Summary
from totalrecall.sdk.searching import Searching
from totalrecall.sdk.storing import Storing

__all__ = [
    "EmbeddingStats",
    "Entry",
    "Forgotten",
    "Matches",
    "Observation",
    "SearchResult",
    "Summary",
    "TotalRecall",
]


class TotalRecall(Storing, Searching):
    """One project's memory. `totalrecall.create_total_recall` opens it."""
