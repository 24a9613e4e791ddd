"""Commands that share contexts and knowledge through git."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli import hub
from totalrecall.cli.common import json_option, open_core, print_json, project_reference, say, warn

if TYPE_CHECKING:
    from totalrecall.operations.team import Team


def _team_and_project() -> tuple[Team, str]:
    from totalrecall.operations.team import Team

    core = open_core()
    return Team(core), project_reference(core, None)


@click.group(commands=hub.COMMANDS)
def sync() -> None:
    """Share memory between machines or with a team."""


@sync.group(invoke_without_command=True)
@json_option
@click.pass_context
def repo(ctx: click.Context, as_json: bool) -> None:
    """Exchange shared entries with this project's repositories."""
    if ctx.invoked_subcommand:
        return
    team, project = _team_and_project()
    repositories = team.repositories(project) or [team.named(project, None)]
    reports = [team.sync(repository, project) for repository in repositories]
    if as_json:
        print_json(reports)
    for report in [] if as_json else reports:
        say(f"{report.repository}: sent {report.sent}, received {report.received}.")
        if report.retired:
            say(hub.retired_line(report.retired))
        if report.waiting:
            say(f"{report.waiting} more wait. If you trust it: totalrecall sync repo enable {report.repository}")
        for conflict in report.conflicts:
            warn(f"Conflict in {conflict}. `totalrecall sync repo status` shows both sides.")
        for problem in report.problems:
            warn(f"Not read: {problem}")
    raise click.exceptions.Exit(int(any(report.problems for report in reports)))


@repo.command()
@click.argument("location", metavar="URL_OR_FOLDER")
@click.option("--folder", "is_folder", is_flag=True, help="A folder in this project, which you commit yourself.")
@click.option("--name")
@click.option("--enable", "trusted", is_flag=True, help="Also take in what it holds.")
def add(location: str, is_folder: bool, name: str | None, trusted: bool) -> None:
    """Set up a git repository, or a folder, for this project."""
    team, project = _team_and_project()
    repository = team.add(project, location, name, is_folder=is_folder)
    if trusted:
        team.turn(repository, on=True)
    warning = "" if trusted else " Nothing is taken from it until: totalrecall sync repo enable"
    say(f"Added {repository.name}.{warning}")


@repo.command()
@click.argument("name", required=False)
def enable(name: str | None) -> None:
    """Let what a repository holds be recalled and injected."""
    team, project = _team_and_project()
    team.turn(team.named(project, name), on=True)
    say("It is on. Take its entries in with: totalrecall sync repo")


@repo.command()
@click.argument("name", required=False)
def disable(name: str | None) -> None:
    """Hide what came from a repository."""
    team, project = _team_and_project()
    team.turn(team.named(project, name), on=False)
    say("It is off, and what came from it is hidden.")


@repo.command()
@click.argument("name", required=False)
def remove(name: str | None) -> None:
    """Stop sharing with a repository. Its files stay."""
    team, project = _team_and_project()
    team.remove(team.named(project, name))
    say("It is removed, and what came from it is hidden.")


@repo.command()
@click.argument("entries", metavar="ID_OR_NAME...", nargs=-1, required=True)
@click.option("--to", "name", help="The repository, if there are several.")
def share(entries: tuple[str, ...], name: str | None) -> None:
    """Share knowledge by its id, or contexts by name."""
    team, project = _team_and_project()
    team.share_all(project, name, entries)
    say("Pending. Send with: totalrecall sync repo")


@repo.command()
@click.argument("entry", metavar="ID_OR_NAME")
def unshare(entry: str) -> None:
    """Keep an entry, but take its file out at the next sync."""
    team, project = _team_and_project()
    team.unshare(team.entry(project, entry))
    say("Its file goes at the next sync. Git's history will still hold it.")


@repo.command()
@json_option
def status(as_json: bool) -> None:
    """List what is shared, with both sides of each conflict."""
    team, project = _team_and_project()
    repositories = team.repositories(project)
    if as_json:
        print_json([shared for repository in repositories for shared in team.status(repository)])
        return
    for repository in repositories or [team.named(project, None)]:
        say(f"{repository.name} ({repository.location}), {'on' if repository.enabled else 'off'}", bold=True)
        for shared in team.status(repository):
            say(f"  {shared.status:<9}#{shared.id} {shared.title}")
            if shared.theirs is not None:
                say(f"\nOurs:\n{shared.ours}\nTheirs:\n{shared.theirs or '(deleted)'}")
                say(f"Pick one with: totalrecall sync repo resolve {shared.id} ours|theirs\n")


@repo.command()
@click.argument("entry", metavar="ID_OR_NAME")
@click.argument("side", type=click.Choice(["ours", "theirs"], case_sensitive=False))
def resolve(entry: str, side: str) -> None:
    """Settle a conflict."""
    team, project = _team_and_project()
    team.resolve(team.entry(project, entry), keep_ours=side == "ours")
    say("Resolved. Send it with: totalrecall sync repo" if side == "ours" else "Resolved.")


COMMANDS = [sync]
