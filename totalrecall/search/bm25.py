"""The two halves of BM25, for whatever is matched: a memory, a passage or a whole session."""

import math
from typing import Any, TypeVar

N = TypeVar("N", float, Any)  # or an array of them

_SATURATION = 1.2  # as in FTS5, which gives the strength of a term in a memory


def rarity(holders: int, size: int) -> float:
    """Return the weight of a term that so many of all the texts hold."""
    return math.log(1 + (max(size - holders, 0) + 0.5) / (holders + 0.5))


def strength(occurrences: float, relative_length: N, length_norm: float) -> N:
    """Return how strongly a text holds a term, from 0 to 1. `relative_length` is 1 for a text of the usual length."""
    return occurrences / (occurrences + _SATURATION * (1 - length_norm + length_norm * relative_length))
