"""Routes for plugins, and for the links that the GitHub plugin records."""

from dataclasses import asdict

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.operations.github_links import FindLinks, ListLinkedRepositories
from totalrecall.operations.models import Request, takes
from totalrecall.plugins.catalogue import Catalogue, Plugin
from totalrecall.times import to_datetime, to_iso
from totalrecall.worker.api.common import blueprint, respond
from totalrecall.worker.state import core, worker

api = blueprint("plugins")


class ByName(BaseModel):
    name: str


class PluginList(BaseModel):
    plugins: list[Plugin]
    total: int


class Switched(BaseModel):
    success: bool = Field(description="False if it is enabled, but could not start.")
    plugin: Plugin


@takes(FindLinks)
class LinkQuery(Request):
    pass


class LinkRow(BaseModel):
    id: int
    observation_id: int | None
    session_id: str | None
    repo: str
    issue_number: int | None
    pr_number: int | None
    event_type: str
    action: str | None
    title: str | None
    url: str | None
    author: str | None
    created_at: str
    created_at_epoch: int


class LinkList(BaseModel):
    links: list[LinkRow]
    total: int


class RepoRow(BaseModel):
    repo: str
    count: int
    last_event_at: str


class RepoList(BaseModel):
    repos: list[RepoRow]


def _switch(name: str, *, on: bool) -> Response:
    plugin = worker().children.switch_plugin(name, on=on)
    return respond(Switched(success=plugin.state != "error", plugin=plugin))


@api.get("/api/plugins", responses={200: PluginList})
def list_plugins() -> Response:
    """Every plugin that was found, with its state."""
    plugins = Catalogue(core()).all(is_running=True)
    return respond(PluginList(plugins=plugins, total=len(plugins)))


@api.post("/api/plugins/<name>/enable", responses={200: Switched})
def enable_plugin(path: ByName) -> Response:
    """Start a plugin, now and with every worker."""
    return _switch(path.name, on=True)


@api.post("/api/plugins/<name>/disable", responses={200: Switched})
def disable_plugin(path: ByName) -> Response:
    """Stop a plugin."""
    return _switch(path.name, on=False)


@api.get("/api/github/links", responses={200: LinkList})
def github_links(query: LinkQuery) -> Response:
    """References to issues and pull requests, newest first."""
    rows = [
        LinkRow(
            **{name: value for name, value in asdict(link).items() if name != "created_at"},
            created_at=to_iso(to_datetime(link.created_at)),
            id=link_id,
            observation_id=link.memory_id,
            session_id=link.session,
            created_at_epoch=link.created_at,
        )
        for link_id, link in query.build(FindLinks).run(core()).items()
    ]
    return respond(LinkList(links=rows, total=len(rows)))


@api.get("/api/github/repos", responses={200: RepoList})
def github_repos() -> Response:
    """The repositories that were referred to."""
    found = ListLinkedRepositories().run(core())
    rows = [RepoRow(repo=repo, count=count, last_event_at=to_iso(to_datetime(at))) for repo, count, at in found]
    return respond(RepoList(repos=rows))
