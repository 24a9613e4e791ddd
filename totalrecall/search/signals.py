"""What counts for or against a memory apart from its relevance. Each signal runs from 0 to 1."""

from dataclasses import dataclass

from totalrecall.model.records import Memory
from totalrecall.times import HOUR

HALF_LIFE = 168 * HOUR

_USES_FOR_HALF = 3
_KNOWLEDGE = {"constraint": 1.0, "decision": 0.85, "heuristic": 0.5, "rejected": 0.35}
# Together they move a score by a tenth or so: enough to break a tie, too little to bury the best match.
_WEIGHTS = {"recency": 0.03, "frequency": 0.02, "knowledge": 0.05, "project": 0.02, "branch": 0.01, "decay": -0.04}
_BEST = 1 + sum(weight for weight in _WEIGHTS.values() if weight > 0)


@dataclass(frozen=True)
class Standpoint:
    """Where and when the question is asked."""

    now: int
    project_id: int | None = None
    branch: str | None = None


def signals_of(memory: Memory, standpoint: Standpoint) -> dict[str, float]:
    return {
        "recency": 0.5 ** (max(standpoint.now - memory.as_of, 0) / HALF_LIFE),
        "frequency": memory.use_count / (memory.use_count + _USES_FOR_HALF),
        "knowledge": _KNOWLEDGE.get(memory.type, 0.0),
        "project": float(memory.project_id == standpoint.project_id),
        "branch": float(memory.branch is not None and memory.branch == standpoint.branch),
        "decay": float(memory.stale),
    }


def boost(signals: dict[str, float]) -> float:
    """Return a factor of at most 1."""
    return (1 + sum([weight * signals[name] for name, weight in _WEIGHTS.items()])) / _BEST
