"""What saving, editing, reviewing and forgetting need from the features above them."""

from typing import Protocol

from totalrecall.memory.records import Project


class Projects(Protocol):
    def ensure(self, reference: str) -> Project:
        """The project with this name or folder, added if it is new."""

    def folder_of(self, project: Project) -> str | None:
        """Where its files are now."""


class Rederiver(Protocol):
    def rederive(self, session_id: int, *, even_if_edited: bool = False) -> None:
        """Bring what was derived from a session into line with its records, which have changed."""
