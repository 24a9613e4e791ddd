"""Commands for the worker and its dashboard."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

import click

from totalrecall.cli.common import json_option, open_config, open_core, print_json, say, warn, worker_control
from totalrecall.cli.visitor import VISITOR, working_folder
from totalrecall.errors import WorkerUnavailable
from totalrecall.language.text import count


def _current_status() -> dict[str, Any]:
    control, visitor = worker_control(), VISITOR.get()
    unanswered = []
    if not visitor and control.address():
        try:
            return dict(control.call("GET", "/api/status", seconds=5))
        except WorkerUnavailable as error:
            unanswered.append(str(error))
    from totalrecall.operations.system import ReadStatus
    from totalrecall.sdk.results import jsonable

    reading = ReadStatus(url=visitor.url, pid=os.getpid()) if visitor else ReadStatus()
    status: dict[str, Any] = jsonable(reading.run(visitor.core if visitor else open_core(catch_up=False)))
    return status | {"problems": status["problems"] + unanswered}


def _excluded_here() -> str | None:
    from totalrecall.operations.projects import excluded_around

    with suppress(FileNotFoundError):  # this folder has been deleted
        return excluded_around(open_config().settings, working_folder())
    return None


def _worker_line(status: dict[str, Any]) -> str:
    if status["running"]:
        return f"running at {status['url']} (pid {status['pid']})"
    if worker_control().address():
        return "not answering"
    if worker_control().stopped_by_user:
        return "stopped. Start it with: totalrecall worker start"
    return "not running. The next editor session starts it"


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether memory is working."""
    current = _current_status()
    if as_json:
        return print_json(current)
    from totalrecall.editors.kit.wiring import installations
    from totalrecall.home import Home

    connected = [editor for editor in installations(Home.locate()) if editor.is_connected()]
    say(f"Worker:    {_worker_line(current)}")
    say(f"Editors:   {', '.join(map(str, connected)) or 'none connected. Run: totalrecall install'}")
    say(f"Memories:  {current['memories']:,} ({current['today']:,} today), in {current['data_dir']}")
    if folded := current["folded"]:
        say(f"Repeats:   {folded:,} more, folded into those")
    say(f"Waiting:   {current['spooled']:,} to store, {current['unembedded']:,} to embed")
    if progress := current["progress"]:
        say(f"Progress:  {progress['text']}{'' if current['running'] else '. It goes on once the worker runs'}")
    for place, working in enumerate(current["working"]):
        say(f"{'' if place else 'Working:':<11}{working['line']}")
    if waiting := current["to_review"]:
        entries = count(waiting, "lesson or noticed rule waits", "lessons or noticed rules wait")
        say(f"Review:    {entries} for you: totalrecall review --all-projects")
    if current["paused"]:
        say("Capture:   paused. End the pause with: totalrecall unpause", colour="yellow")
    if excluded := _excluded_here():
        say(f"Excluded:  nothing is recorded in {excluded}, as capture.exclude names it", colour="yellow")
    if current["model_problem"]:
        say(f"Search:    by keyword only. {current['model_problem']}")
    for problem in current["problems"] + [step for editor in connected for step in editor.obstacles()]:
        say(f"Problem:   {problem}", colour="yellow")
    return None


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print the signed-in link instead.")
def open_dashboard(only_print: bool) -> None:
    """Open the dashboard, starting the worker if need be."""
    control = worker_control()
    _show(control.dashboard_link(control.start()), only_print)


@click.command()
@click.option("--print", "only_print", is_flag=True, help="Print the link instead of opening it.")
def demo(only_print: bool) -> None:
    """Open the dashboard on an invented project. Your own memory is not touched."""
    from totalrecall.demo import run

    def on_ready(link: str) -> None:
        _show(link, only_print)
        click.echo("The demo is running. Ctrl+C ends it, and deletes its data.", err=True)

    click.echo("Replaying four months of an invented project...", err=True)
    run(on_ready)


def _show(link: str, only_print: bool) -> None:
    import webbrowser

    if only_print:
        say(link)
    elif not webbrowser.open(link):
        warn("No browser could be opened. Use this link, and keep it private:")
        say(link)


@click.group()
def worker() -> None:
    """Start, stop or look at the worker."""


@worker.command()
def start() -> None:
    """Start it in the background. Returns once it serves."""
    address = worker_control().start()
    say(f"The worker is running at {address.url} (pid {address.pid}).")


@worker.command()
def stop() -> None:
    """Stop it until it is started again. Hooks keep recording."""
    say("The worker is stopped." if worker_control().stop() else "The worker was not running, and stays stopped.")


@worker.command()
@click.pass_context
def restart(ctx: click.Context) -> None:
    """Stop it and start it."""
    worker_control().stop(for_good=False)
    ctx.invoke(start)


@worker.command("status")
@json_option
def worker_status(as_json: bool) -> None:
    """Say whether it is running. Exits 1 if not."""
    current = _current_status()
    if as_json:
        print_json(current)
    else:
        say(f"The worker is {_worker_line(current)}.")
    raise click.exceptions.Exit(0 if current["running"] else 1)


@worker.command()
def run() -> None:
    """Run it in the foreground."""
    from totalrecall.home import Home
    from totalrecall.worker.service import serve

    home = Home.locate()
    home.create()
    home.stopped.unlink(missing_ok=True)
    serve(home, lambda address: say(f"Serving on {address.url}"))


@click.command("mcp-server")
@click.option("--editor", metavar="NAME", help="One that may start it outside the project: follow its latest session.")
@click.option("--folder", help="The project's folder, if it exists. Default: the working folder.")
def mcp_server(editor: str | None, folder: str | None) -> None:
    """Serve MCP on standard input and output. Editors run this."""
    from totalrecall.home import Home
    from totalrecall.mcp.relay import serve

    serve(str(Home.locate().root), editor, folder)


COMMANDS = [status, open_dashboard, demo, worker, mcp_server]
