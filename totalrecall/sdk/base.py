"""What the SDK's groups of methods share."""

import os
from os import PathLike
from typing import Self

from totalrecall.core import Core, current_project
from totalrecall.home import Home
from totalrecall.operations.projects import project_named


class Connected:
    def __init__(
        self,
        project: str | None = None,
        data_dir: str | PathLike[str] | None = None,
        skip_migrations: bool = False,
    ) -> None:
        self._core = Core(Home.locate(data_dir), migrate=not skip_migrations)
        self._folder = os.getcwd()
        try:
            self._project = project_named(self._core, project or current_project(), self._folder).reference
        except BaseException:
            self._core.close()
            raise

    def get_project(self) -> str:
        return project_named(self._core, self._project).name

    def close(self) -> None:
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _reference(self, project: str | None) -> str:
        return project_named(self._core, project, self._folder).reference if project else self._project

    def _to_read(self, project: str | None = None) -> str:
        """Return the project, once what the hooks have recorded is in."""
        self._core.catch_up()
        return self._reference(project)
