"""What goes into noticing a rule or a lesson, and what comes out."""

from dataclasses import dataclass

from totalrecall.model.records import Draft


@dataclass(frozen=True)
class Record:
    id: int
    gid: str
    draft: Draft
    root: str  # the checkout in which it happened


@dataclass(frozen=True)
class Noticed:
    key: str  # from which its global id is made
    draft: Draft
    sources: list[int]  # with which it is forgotten
