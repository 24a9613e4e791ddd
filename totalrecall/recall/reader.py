"""Who is being told something, and where they are."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Reader:
    """Who is being told something."""

    project_id: int
    project: str
    root: str | None = None
    branch: str | None = None
    package: str = ""  # of a monorepo
    linked: tuple[int, ...] = ()  # the ids of its linked projects
    follows: int | None = None  # the session that was cleared in its terminal
    session_id: int | None = None
    editor: str = ""
    agent: str = ""  # set for a subagent
    compacted: bool = False
    told: frozenset[int] = frozenset()  # the memories that it still has before it

    def has_left(self, root: str | None, branch: str | None) -> bool:
        """Return whether a checkout is the reader's own, and has been switched away from a branch."""
        return root == self.root and None not in (branch, self.branch) and branch != self.branch
