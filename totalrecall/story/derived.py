"""What goes into deriving, and what comes out."""

from dataclasses import dataclass

from totalrecall.memory.records import Draft

# Raise it whenever the same records would give another result. The worker then goes through the old sessions again.
VERSION = 2


@dataclass(frozen=True)
class Record:
    id: int
    draft: Draft
    key: str  # the keys, and so the global ids, of what is derived from it start with this
    root: str  # the checkout in which it happened
    may_give_more: bool = True  # false where that has been ruled out ahead


@dataclass(frozen=True)
class Derived:
    key: str
    draft: Draft
    sources: list[int]
    quoted: list[int]  # those of its sources with which it is forgotten
