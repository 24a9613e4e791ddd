"""The references to issues and pull requests that the GitHub plugin has recorded."""

from dataclasses import dataclass
from typing import Annotated

from totalrecall.core import Core
from totalrecall.operations.declaring import About, an_id
from totalrecall.store.github_links import Link


@dataclass(frozen=True, kw_only=True)
class FindLinks:
    """By their id, newest first."""

    observation_id: Annotated[int | None, an_id()] = None
    repo: Annotated[str | None, About(blank_is_unset=True)] = None
    issue: Annotated[int | None, an_id()] = None
    pr: Annotated[int | None, an_id()] = None
    query: Annotated[str | None, About(blank_is_unset=True)] = None
    limit: Annotated[int, About(low=1, high=200)] = 20

    def run(self, core: Core) -> dict[int, Link]:
        return core.store.github_links.find(
            self.limit,
            self.query,
            memory_id=self.observation_id,
            repo=self.repo,
            issue_number=self.issue,
            pr_number=self.pr,
        )


@dataclass(frozen=True, kw_only=True)
class ListLinkedRepositories:
    """List the repositories that were referred to, each with its number of links and the time of the last."""

    def run(self, core: Core) -> list[tuple[str, int, int]]:
        return core.store.github_links.repositories()


def addresses_by_label(core: Core, *, memory_id: int | None = None, session: str | None = None) -> dict[str, str]:
    links = core.store.github_links.find(memory_id=memory_id, session=session).values()
    return {
        f"{link.repo}#{number}": link.url or "" for link in links if (number := link.pr_number or link.issue_number)
    }
