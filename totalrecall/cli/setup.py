"""Commands that connect Total Recall to editors."""

from __future__ import annotations

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import has_terminal, load_model, open_core, say, warn, worker_control, yes_option
from totalrecall.cli.first_history import offer_history, show_findings
from totalrecall.errors import RecallError
from totalrecall.version import __version__

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.editors.kit.base import Editor

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
rules_option = click.option(
    "--rules", is_flag=True, help="Also the rules file in this repository, if the editor has one."
)
_OTHER_FLAGS = {"gemini-cli": ["--gemini"], "vscode": ["--vs-code"]}


class _WithEditorFlags(click.Command):
    """Gains a flag for each editor when it is run, as importing them would slow `totalrecall --help`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from totalrecall.editors import EDITORS

        self.params = [
            *(
                click.Option(
                    [f"--{e.name}", *_OTHER_FLAGS.get(e.name, []), e.name.replace("-", "_")],
                    is_flag=True,
                    help=f"{e.label}.",
                )
                for e in EDITORS
            ),
            *(option for option in self.params if option.name in ("dry_run", "rules", "yes")),
        ]
        return super().parse_args(ctx, args)


def _chosen(flags: dict[str, bool]) -> list[Editor]:
    from totalrecall.editors import editor_named

    return [editor_named(name.replace("_", "-")) for name, given in flags.items() if given]


def _found() -> list[Editor]:
    from totalrecall.editors import EDITORS

    return [editor for editor in EDITORS if editor.is_present()]


def _rewire(editors: list[Editor], *, connect: bool, dry_run: bool = False, rules: bool = False) -> bool:
    """Connect or disconnect each editor.

    Return False if one's files could not be changed; the others are still done.
    """
    from totalrecall.editors.kit.wiring import plan, rewire
    from totalrecall.home import Home
    from totalrecall.hook import find_repository

    home, repository = Home.locate(), Path(find_repository(os.getcwd())[0] or os.getcwd()) if rules else None
    succeeded = True
    for editor in editors:
        try:
            changes = plan(home, editor, connect=connect, repository=repository)
            if dry_run:
                say("\n".join(change.diff() for change in changes))
            for change, backup in [] if dry_run else rewire(home, editor, connect=connect, repository=repository):
                verb = "Removed" if change.deletes else "Wrote"
                say(f"  {verb} {change.path}" + (f" (backup: {backup.name})" if backup else ""), dim=True)
        except RecallError as error:
            warn(f"{editor.label}: {error}")
            succeeded = False
            continue
        if not changes:
            say(f"{editor}: {'already connected' if connect else 'not connected'}.")
        elif not dry_run:
            say(f"{editor}: {'connected, from its next session' if connect else 'disconnected'}.", colour="green")
        for step in editor.obstacles() + editor.steps_for_user() if connect else []:
            say(f"  {step}", colour="yellow")
    return succeeded


def _offer_editors(core: Core, yes: bool) -> bool:
    from totalrecall.editors.kit.wiring import plan, records_into

    def is_up_to_date(editor: Editor) -> bool:
        with suppress(RecallError):  # connecting it will say what is wrong
            return not plan(core.home, editor, connect=True, repository=None)
        return False

    found = _found()
    say(f"Editors found: {', '.join(editor.label for editor in found) or 'none'}")
    # One that is connected already is brought up to date unasked.
    pending = [editor for editor in found if not (records_into(core.home, editor) or is_up_to_date(editor))]
    if not found:
        say("Once one is installed, run: totalrecall install")
    elif pending and not yes and not has_terminal():
        flags = " ".join(f"--{editor.name}" for editor in pending)
        say(f"No terminal to ask on, so no editor was changed. To connect, run: totalrecall install {flags}")
    declined = [] if yes else pending
    if has_terminal():
        declined = [editor for editor in declined if not click.confirm(f"Connect {editor.label}?", default=True)]
    accepted = [editor for editor in found if editor not in declined]
    return _rewire(accepted, connect=True) & _offer_permissions(accepted, yes)


def _offer_permissions(editors: list[Editor], yes: bool) -> bool:
    """Offer to let editors search and save lessons without asking each time. Returns False if one's files failed."""
    from totalrecall.editors.kit.wiring import allow_tools
    from totalrecall.mcp.tools import HARMLESS

    succeeded = True
    for editor in (editor for editor in editors if editor.is_connected()):
        try:
            if not editor.plan_permissions(HARMLESS):
                continue
            question = f"Let {editor.label} search the memory and save lessons without asking you each time?"
            if yes or (has_terminal() and click.confirm(question, default=True)):
                allow_tools(editor, HARMLESS)
                say(f"{editor.label}: may search and save lessons without asking.", colour="green")
        except RecallError as error:
            warn(f"{editor.label}: {error}")
            succeeded = False
    return succeeded


def _restart(core: Core) -> None:
    """Restart the worker and the tray. After an upgrade, the worker and the tray would still run the old code."""
    from totalrecall.service.control import quit_tray, spawn_detached
    from totalrecall.service.environment import keep_environment
    from totalrecall.service.login import has_desktop, tray_item

    keep_environment(core.home)
    control, had_tray = worker_control(), quit_tray(core.home)
    control.stop(for_good=False)
    address = control.start()
    if has_desktop():
        spawn_detached(["totalrecall_tray"], core.home)
        say("Started the tray icon.")
        if not tray_item(core.home).is_installed():
            say("To have it at every login: totalrecall service install")
    elif had_tray:
        say("The tray icon was closed. Start it again from your desktop: totalrecall tray", colour="yellow")
    say(f"Dashboard: {control.dashboard_link(address) if has_terminal() else address.url}", bold=True)
    say("Open it at any time with: totalrecall open")


@click.command()
@yes_option
def setup(yes: bool) -> None:
    """Connect your editors, fetch the model and start the worker."""
    from totalrecall.operations.lessons import HOW_TO_LEARN
    from totalrecall.operations.searching import embeddings
    from totalrecall.operations.wire import older_database

    core = open_core()
    core.config.checked()
    say(f"Total Recall {__version__}", bold=True)
    succeeded = _offer_editors(core, yes)
    waiting = offer_history(core, yes)
    if older := older_database(core.home):
        say(f"An older program's memories can be taken in with: totalrecall import {older}")

    say(f"Search model: {embeddings(core).model}")
    if load_model(core):
        say("Search by keyword and by meaning is ready.", colour="green")
    else:
        say(str(embeddings(core).problem), colour="yellow")
        say("Keyword search works now.")
        if find_spec("fastembed"):
            say("The worker adds search by meaning once it can get the model.")

    _restart(core)
    show_findings(core, waiting)
    say(f"\nTo turn your past sessions into lessons: {HOW_TO_LEARN}")
    if not succeeded:
        raise click.exceptions.Exit(1)


@click.command(cls=_WithEditorFlags)
@rules_option
@dry_run_option
@yes_option
def install(rules: bool, dry_run: bool, yes: bool, **flags: bool) -> None:
    """Connect an editor, or every editor found."""
    editors = _chosen(flags) or _found()
    if not editors:
        raise click.ClickException("No editor was found. Name one, as in: totalrecall install --claude-code")
    if not dry_run:
        worker_control().allow_start_after_install()
    if not _rewire(editors, connect=True, dry_run=dry_run, rules=rules) & (dry_run or _offer_permissions(editors, yes)):
        raise click.exceptions.Exit(1)


@click.command(cls=_WithEditorFlags)
@rules_option
@dry_run_option
@yes_option
def uninstall(rules: bool, dry_run: bool, yes: bool, **flags: bool) -> None:
    """Disconnect an editor, or all of them. Memories stay.

    With no editor named, the worker and the tray are stopped too, and no longer start at login.
    """
    from totalrecall.editors import EDITORS
    from totalrecall.editors.kit.wiring import installations
    from totalrecall.home import Home
    from totalrecall.service.control import quit_tray
    from totalrecall.service.login import installed_items

    chosen = _chosen(flags)
    succeeded = _rewire(installations(Home.locate(), chosen or EDITORS), connect=False, dry_run=dry_run, rules=rules)
    if not chosen and not dry_run:
        home = Home.locate()
        for item in installed_items(home, ask_cron=home.in_crontab.exists()):
            item.uninstall()
        quit_tray(home)
        worker_control().stop_until_reinstalled()
        say(f"The worker is stopped. Your memories are still in {home.root}")
    if not succeeded:
        raise click.exceptions.Exit(1)


COMMANDS = [setup, install, uninstall]
