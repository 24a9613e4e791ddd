"""`totalrecall context` and `reccall context`: named contexts."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from totalrecall.cli.common import (
    confirm,
    has_terminal,
    json_option,
    open_core,
    print_json,
    print_table,
    project_option,
    project_reference,
    say,
    split_commas,
    worker_control,
)
from totalrecall.errors import InvalidInput, WorkerUnavailable

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.contexts import Library
    from totalrecall.operations.wire import Context, Fields, Filters

Command = Callable[..., Any]


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


_tags = click.option("--tags", multiple=True, metavar="A,B")
_common = _options(project_option, json_option)
_content = _options(
    click.option("--content", help="The Markdown. Use - for standard input."),
    click.option("--file", type=click.File("rb"), help="Read it from this file."),
)
_fields = _options(
    click.option("--source", type=_choice("local", "global"), help="Default: local, to this project."),
    _tags,
    click.option("--category"),
    click.option("--description"),
    click.option("--pin/--unpin", "pinned", default=None, help="Whether it joins every briefing."),
)
_filters = _options(
    click.option("--type", type=_choice("static", "dynamic", "hybrid", "all")),
    click.option("--source", type=_choice("local", "global", "remote", "all")),
    click.option("--category"),
    _tags,
)


def _library(project: str | None, core: Core | None = None) -> tuple[Library, str]:
    from totalrecall.operations.contexts import Library

    core = core or open_core()
    return Library(core), project_reference(core, project)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return options | {"tags": split_commas(",".join(options["tags"])) if options["tags"] else None}


def _as_fields(options: dict[str, Any]) -> Fields:
    from totalrecall.operations.wire import Fields

    return Fields(**_given(options))


def _as_filters(options: dict[str, Any]) -> Filters:

    from totalrecall.operations.wire import Filters

    return Filters(**_given(options))


def _read_content(content: str | None, file: BinaryIO | None) -> str | None:
    from totalrecall.model.records import MAX_CONTENT

    if content is not None and file:
        raise click.UsageError("Give --content or --file, not both.")
    if (stream := sys.stdin.buffer if content == "-" else file) is None:
        return content
    if len(data := stream.read(MAX_CONTENT + 4)) > MAX_CONTENT + 3:  # room for a BOM
        raise InvalidInput("content", "is over the limit of 100 KB. Shorten or split it.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput("content", "is not UTF-8 text. Save it as UTF-8.") from None


def _report(context: Context, verb: str, as_json: bool) -> None:
    if as_json:
        print_json(context.as_json())
    else:
        say(context.describe(verb))


def _print_contexts(contexts: list[Context], as_json: bool) -> None:
    if as_json:
        print_json([context.as_json() for context in contexts])
    elif contexts:
        rows = [
            [f"{c.name} (pinned)" if c.pinned else c.name, c.id, c.type, c.source, c.version, ", ".join(c.tags)]
            for c in contexts
        ]
        print_table(["Name", "Id", "Type", "Source", "Version", "Tags"], rows)
    else:
        say("No context was found.")


@click.command()
@click.argument("name")
@_content
@_fields
@click.option("--repository", help="Share it with this repository of `totalrecall sync repo`.")
@_common
def create(content: str | None, file: BinaryIO | None, project: str | None, as_json: bool, **fields: Any) -> None:
    """Create a static context, from --content, --file or standard input."""
    if content is None and file is None:
        if has_terminal():
            raise click.UsageError("Give --content or --file, or pipe the Markdown in.")
        content = "-"
    library, where = _library(project)
    _report(library.create(where, _as_fields(fields | {"content": _read_content(content, file)})), "Created", as_json)


@click.command()
@click.argument("identifier")
@click.option("--name", help="A new name.")
@_content
@_fields
@click.option("--repository", help="The repository that it belongs to.")
@click.option("-m", "--message", default="", help="Describes the new version.")
@_common
def update(
    identifier: str,
    content: str | None,
    file: BinaryIO | None,
    message: str,
    project: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Change a context. A change of content keeps the old version."""
    library, where = _library(project)
    changed = _as_fields(fields | {"content": _read_content(content, file)})
    if not changed.as_json() and not message:
        raise click.UsageError("Give something to change. --content - reads standard input.")
    _report(library.update(where, identifier, changed, message), "Updated", as_json)


@click.command("list")
@_filters
@_common
def list_contexts(project: str | None, as_json: bool, **filters: Any) -> None:
    """List the contexts that this project sees."""
    library, where = _library(project)
    _print_contexts(library.listing(where, _as_filters(filters)), as_json)


@click.command()
@click.argument("query")
@_filters
@_common
def search(query: str, project: str | None, as_json: bool, **filters: Any) -> None:
    """Find contexts by keyword and meaning."""
    from urllib.parse import urlencode

    from totalrecall.operations.wire import Context

    core = open_core()
    (library, where), wanted = _library(project, core), _as_filters(filters)
    with suppress(WorkerUnavailable):  # the worker has the model loaded
        arguments = urlencode(wanted.as_json() | {"q": query, "project": where}, doseq=True, errors="replace")
        found = worker_control().call("GET", f"/api/reccall/contexts/search?{arguments}")["results"]
        return _print_contexts(list(map(Context.model_validate, found)), as_json)
    core.prepare_to_search()
    return _print_contexts(library.search(where, query, wanted), as_json)


@click.command()
@click.argument("identifier")
@_common
def get(identifier: str, project: str | None, as_json: bool) -> None:
    """Print a context, by name or id."""
    library, where = _library(project)
    context = library.use(where, identifier, "cli")
    if as_json:
        print_json(context.as_json())
    elif sys.stdout.isatty():
        say(context.content.rstrip("\n"))
    else:
        click.echo(context.content.encode(), nl=False)  # exactly as written


@click.command()
@click.argument("identifier", required=False)
@_common
def stats(identifier: str | None, project: str | None, as_json: bool) -> None:
    """Count all contexts, or show the uses of one."""
    library, where = _library(project)
    figures = library.stats_of(where, identifier) if identifier else library.stats(where)
    if as_json:
        print_json(figures.as_json())
        return
    for name, value in figures.model_dump(mode="json", exclude_none=True).items():
        items = [f"{key} {number}" for key, number in value.items()] if isinstance(value, dict) else value
        if isinstance(items, list):
            items = ", ".join(f"{i['name']} ({i['usage_count']})" if isinstance(i, dict) else i for i in items)
        say(f"{name.replace('_', ' ').capitalize() + ':':<23}{'none' if items == '' else items}")


@click.command()
@click.argument("identifier")
@click.option("-f", "--force", "-y", "--yes", is_flag=True, help="Do not ask.")
@project_option
def delete(identifier: str, force: bool, project: str | None) -> None:
    """Erase a context, with its versions."""
    from totalrecall.operations.forgetting import Forget

    core = open_core()
    library, where = _library(project, core)
    context = library.find(where, identifier)
    erase = Forget(id=context.id)
    confirm(" ".join([f"Delete {context.title} ({context.gid})?", *erase.preview(core).reach]), force)
    say(erase.run(core).describe())


@click.command()
@click.argument("identifier")
@_common
def history(identifier: str, project: str | None, as_json: bool) -> None:
    """List a context's versions."""
    library, where = _library(project)
    context = library.get(where, identifier)
    if as_json:
        print_json([entry.as_json() for entry in context.version_history])
    else:
        rows = [
            [v.version, f"{v.created_at.astimezone():%Y-%m-%d %H:%M}", v.author or "", v.changes]
            for v in context.version_history
        ]
        print_table(["Version", "Replaced", "By", "With"], [*rows, [context.version, "(current)", "", ""]])


@click.command()
@click.argument("identifier")
@click.argument("old", required=False)
@click.argument("new", required=False)
@_common
def diff(identifier: str, old: str | None, new: str | None, project: str | None, as_json: bool) -> None:
    """Compare two versions; by default the last two."""
    library, where = _library(project)
    text = library.diff(where, identifier, old, new)
    if as_json:
        print_json({"diff": text})
    else:
        say(text or "They are the same.")


@click.command()
@click.argument("identifier")
@click.argument("version")
@_common
def rollback(identifier: str, version: str, project: str | None, as_json: bool) -> None:
    """Bring back an old version's content, as a new version."""
    library, where = _library(project)
    _report(library.roll_back(where, identifier, version), "Rolled back", as_json)


def _from_session(
    session: str | None, template: str | None, project: str | None, as_json: bool, fields: dict[str, Any]
) -> None:
    from totalrecall.operations.sessions import ListSessions

    core = open_core()
    library, where = _library(project, core)
    latest = [one.session.key for one in ListSessions(project=where).run(core) if one.session.size]
    if session is None and not latest:
        raise click.ClickException("No session has been captured in this project yet.")
    _report(
        library.from_conversation(where, _as_fields(fields), None, session or latest[0], template, load_model=True),
        "Created",
        as_json,
    )


@click.command("from-session")
@click.argument("name")
@click.argument("session", required=False)
@_fields
@_common
def from_session(session: str | None, project: str | None, as_json: bool, **fields: Any) -> None:
    """Create a dynamic context from a session; by default the last."""
    _from_session(session, None, project, as_json, fields)


@click.command()
@click.argument("template")
@click.argument("name")
@click.argument("session", required=False)
@_fields
@_common
def enhance(template: str, session: str | None, project: str | None, as_json: bool, **fields: Any) -> None:
    """Create a hybrid of a static template and a session."""
    _from_session(session, template, project, as_json, fields)


COMMANDS = [create, list_contexts, search, get, stats, delete, update, history, diff, rollback, from_session, enhance]
