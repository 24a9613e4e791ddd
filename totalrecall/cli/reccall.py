"""The `reccall` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from totalrecall.cli import contexts
from totalrecall.cli.common import json_option, named_project, open_core, print_json, project_option, say, warn
from totalrecall.cli.main import ExplainsErrors, run
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.exchanging import MigrateReccall


@click.group(cls=ExplainsErrors, context_settings={"help_option_names": ["-h", "--help"]})
def reccall() -> None:
    """Named contexts, kept by Total Recall."""


reccall.add_command(click.Group("context", contexts.COMMANDS, help="Create, find and change contexts."))


@operation_command("exchanging:MigrateReccall")
@project_option
@json_option
def migrate(core: Core, migration: MigrateReccall, as_json: bool) -> None:
    """Take in ~/.reccall.json and ~/.reccall/contexts, leaving them as they are."""
    result = migration.run(core, Path.home() / ".reccall.json", Path.home() / ".reccall" / "contexts")
    if as_json:
        print_json(result)
    else:
        say(f"Found {result.total_shortcuts} shortcuts and {result.total_contexts} contexts.")
        verb = "Would migrate" if migration.dry_run else "Migrated"
        say(f"{verb} {result.migrated}; {result.skipped} were taken in before.")
        if result.migrated:
            say(f"Local ones belong to the project {named_project(core, migration.project).name}.")
        for name in result.with_secrets_removed:
            warn(f"A secret was removed from {name}.")
        for unreadable in result.errors:
            warn(f"Could not read {unreadable.shortcut}: {unreadable.error}")
    raise click.exceptions.Exit(int(bool(result.errors)))


reccall.add_command(migrate)


@reccall.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def export(folder: Path) -> None:
    """Write every context to DIR, laid out as ~/.reccall/contexts is."""
    from totalrecall.operations.exchanging import ExportReccall

    say(f"Wrote {ExportReccall(folder=folder).run(open_core())} contexts to {folder}")


def main() -> None:
    run(reccall, "reccall")


if __name__ == "__main__":
    main()
