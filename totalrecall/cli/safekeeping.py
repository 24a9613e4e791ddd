"""Commands that check, back up and prune the memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from totalrecall.cli.common import (
    confirm,
    json_option,
    open_core,
    print_json,
    print_table,
    progress_bar,
    say,
    worker_control,
    yes_option,
)
from totalrecall.errors import WorkerUnavailable

_MARKS = {"ok": ("ok  ", "green"), "warning": ("note", "yellow"), "failed": ("FAIL", "red")}


@click.command()
@click.option("--fix", is_flag=True, help="Rebuild indexes, reconnect editors and mend what else can be.")
@json_option
def doctor(fix: bool, as_json: bool) -> None:
    """Try every part, and name the remedy for what fails."""
    from totalrecall.home import Home
    from totalrecall.operations.doctor import examine

    checks = []
    for check in examine(Home.locate(), fix=fix, while_mending=lambda name: progress_bar(f"Mending: {name}", None)):
        checks.append(check)
        if not as_json:
            mark, colour = _MARKS[check.outcome]
            say(f"{mark}  {check.name}: {check.detail}", colour=colour)
            if check.remedy:
                say(f"      {check.remedy}", colour=colour)
    if as_json:
        print_json(checks)
    raise click.exceptions.Exit(int(any(check.outcome == "failed" for check in checks)))


@click.group()
def backup() -> None:
    """Create, list or restore backups."""


@backup.command()
@json_option
def create(as_json: bool) -> None:
    """Back up now."""
    from totalrecall.operations.upkeep import BackUp

    core = open_core()
    with progress_bar("Backing up", None):
        made, _ = BackUp().run(core)
    if as_json:
        print_json({"filename": made.path.name, "path": str(made.path), "stats": made.stats})
    else:
        say(f"Backed up to {made.path}")


@backup.command("list")
@json_option
def list_backups(as_json: bool) -> None:
    """List backups, newest first."""
    from totalrecall import times
    from totalrecall.home import Home
    from totalrecall.operations.upkeep import backups_in

    found = backups_in(Home.locate()).all()
    if as_json:
        print_json(
            [
                {
                    "filename": b.path.name,
                    "path": str(b.path),
                    "created_at": times.to_datetime(b.created_at),
                    "stats": b.stats,
                }
                for b in found
            ]
        )
    elif found:
        rows = [[b.path.name, b.stats.get("observations", "?"), f"{b.path.stat().st_size / 1e6:.1f} MB"] for b in found]
        print_table(["File", "Observations", "Size"], rows)
    else:
        say("There are no backups yet. Make one with: totalrecall backup create")


@contextmanager
def _worker_stopped() -> Iterator[None]:
    control = worker_control()
    control.stop()
    try:
        yield
    finally:
        try:
            control.start()
        except WorkerUnavailable as error:  # must not hide how the work itself went
            say(str(error), colour="yellow")


@backup.command()
@click.argument("file")
@yes_option
def restore(file: str, yes: bool) -> None:
    """Go back to a backup, by its name or path.

    The file is checked first, and the current state is saved. What was forgotten stays forgotten.
    """
    from totalrecall.home import Home
    from totalrecall.operations.upkeep import backups_in

    backups = backups_in(Home.locate())
    path = Path(file) if Path(file).is_file() else backups.named(file)
    confirm(f"Replace every project's memory with {path.name}?", yes)
    with progress_bar("Restoring", None):
        try:
            restored = backups.restore(path)
        except WorkerUnavailable:  # a damaged file cannot be replaced under it
            with _worker_stopped():
                restored = backups.restore(path)
    say(f"Restored {path.name}. What the database held until now is in {restored.previous}")


@click.group()
def retention() -> None:
    """See or delete what is past the retention ages."""


def _describe(counts: dict[str, int]) -> str:
    return (
        f"{counts['observations']:,} observations, {counts['summaries']:,} summaries and {counts['prompts']:,} messages"
    )


@retention.command()
@json_option
def preview(as_json: bool) -> None:
    """Count what would be deleted."""
    from totalrecall.operations.upkeep import Expire

    core = open_core()
    counts = Expire(dry_run=True).run(core)[1]
    if as_json:
        print_json(counts)
    else:
        state = "on" if core.config.settings.retention else "off"
        say(f"{_describe(counts)} are past their age. Automatic retention is {state}; knowledge is always kept.")


@retention.command()
@yes_option
def apply(yes: bool) -> None:
    """Delete it now."""
    from totalrecall.operations.upkeep import Expire

    core = open_core()
    core.config.checked()
    confirm(f"Delete {_describe(Expire(dry_run=True).run(core)[1])}?", yes)
    with progress_bar("Deleting", None):
        _, deleted = Expire().run(core)
    say(f"Deleted {_describe(deleted)}.")


COMMANDS = [doctor, backup, retention]
