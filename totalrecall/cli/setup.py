"""Commands that connect Total Recall to editors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from totalrecall.cli.common import has_terminal, open_core, say, warn, worker_control, yes_option
from totalrecall.errors import RecallError

if TYPE_CHECKING:
    from totalrecall.editors.base import Editor

# Spelled out, as importing the editors would slow `--help`. A test keeps the two in step.
EDITOR_FLAGS = {"claude-code": "Claude Code"}

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


def editor_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, label in reversed(EDITOR_FLAGS.items()):
        command = click.option(f"--{name}", is_flag=True, help=f"{label}.")(command)
    return command


def _chosen(flags: dict[str, bool]) -> list[Editor]:
    from totalrecall.editors import editor_named

    return [editor_named(name.replace("_", "-")) for name, given in flags.items() if given]


def _found() -> list[Editor]:
    from totalrecall.editors import EDITORS

    return [editor for editor in EDITORS if editor.is_present()]


def _rewire(editors: list[Editor], *, connect: bool, dry_run: bool = False) -> bool:
    """False if an editor's files could not be changed. The other editors are still done."""
    from totalrecall.editors.wiring import rewire
    from totalrecall.home import Home

    home = Home.locate()
    succeeded = True
    for editor in editors:
        try:
            changes = editor.plan(home if connect else None)
            if dry_run:
                say("\n".join(change.diff() for change in changes))
            for change, backup in [] if dry_run else rewire(home, editor, connect=connect):
                say(f"  Wrote {change.path}" + (f" (backup: {backup.name})" if backup else ""), dim=True)
        except RecallError as error:
            warn(f"{editor.label}: {error}")
            succeeded = False
            continue
        if not changes:
            say(f"{editor.label}: {'already connected' if connect else 'not connected'}.")
        elif not dry_run:
            say(f"{editor.label}: {'connected, from its next session' if connect else 'disconnected'}.", colour="green")
        for step in editor.steps_for_user() if connect else []:
            say(f"  {step}", colour="yellow")
    return succeeded


@click.command()
@yes_option
def setup(yes: bool) -> None:
    """Connect your editors, fetch the model and start the worker."""
    from totalrecall.control import quit_tray, spawn_detached
    from totalrecall.upkeep.login import has_desktop

    core = open_core()
    core.config.checked()
    found = _found()
    say(f"Editors found: {', '.join(editor.label for editor in found) or 'none'}")
    if not found:
        say("Once one is installed, run: totalrecall install")
    elif not yes and not has_terminal():
        flags = " ".join(f"--{editor.name}" for editor in found)
        say(f"No terminal to ask on, so no editor was changed. To connect, run: totalrecall install {flags}")
        found = []
    succeeded = _rewire([e for e in found if yes or click.confirm(f"Connect {e.label}?", default=True)], connect=True)

    say(f"Search model: {core.embedder.name}")
    if core.indexer.start() or core.indexer.start(download=True):
        say("Search by keyword and by meaning is ready.", colour="green")
    else:
        say(str(core.indexer.problem), colour="yellow")
        say("Keyword search works now. The worker adds search by meaning once it can get the model.")

    control = worker_control()
    quit_tray(core.home)  # after an upgrade, both would still run the old code
    control.stop(for_good=False)
    address = control.start()
    if has_desktop():
        spawn_detached(["totalrecall_tray"], core.home)
        say("Started the tray icon. To have it at every login: totalrecall service install")
    say(f"Dashboard: {control.dashboard_link(address) if has_terminal() else address.url}", bold=True)
    say("Open it at any time with: totalrecall open")
    if not succeeded:
        raise click.exceptions.Exit(1)


@click.command()
@editor_options
@dry_run_option
@yes_option
def install(dry_run: bool, yes: bool, **flags: bool) -> None:
    """Connect an editor, or every editor found."""
    editors = _chosen(flags) or _found()
    if not editors:
        raise click.ClickException("No editor was found. Name one, as in: totalrecall install --claude-code")
    if not _rewire(editors, connect=True, dry_run=dry_run):
        raise click.exceptions.Exit(1)


@click.command()
@editor_options
@dry_run_option
@yes_option
def uninstall(dry_run: bool, yes: bool, **flags: bool) -> None:
    """Disconnect an editor, or all of them. Memories stay.

    With no editor named, the worker and the tray are stopped too, and no longer start at login.
    """
    from totalrecall.control import quit_tray
    from totalrecall.editors import EDITORS
    from totalrecall.home import Home
    from totalrecall.upkeep.login import installed_items

    chosen = _chosen(flags)
    succeeded = _rewire(chosen or list(EDITORS), connect=False, dry_run=dry_run)
    if not chosen and not dry_run:
        home = Home.locate()
        for item in installed_items(home, ask_cron=home.in_crontab.exists()):
            item.uninstall()
        quit_tray(home)
        worker_control().stop(for_good=False)
        say(f"The worker is stopped. Your memories are still in {home.root}")
    if not succeeded:
        raise click.exceptions.Exit(1)


COMMANDS = [setup, install, uninstall]
