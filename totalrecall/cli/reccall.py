"""The `reccall` command."""

from __future__ import annotations

from pathlib import Path

import click

from totalrecall.cli import contexts
from totalrecall.cli.common import json_option, open_core, print_json, project_option, project_reference, say, warn
from totalrecall.cli.main import Reporting, run


@click.group(cls=Reporting, context_settings={"help_option_names": ["-h", "--help"]})
def reccall() -> None:
    """Named contexts, kept by Total Recall."""


reccall.add_command(click.Group("context", contexts.COMMANDS, help="Create, find and change contexts."))


@reccall.command()
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@click.option("--source", type=click.Choice(["local", "global"]), default="local", help="For the shortcuts.")
@project_option
@json_option
def migrate(dry_run: bool, source: str, project: str | None, as_json: bool) -> None:
    """Take in ~/.reccall.json and ~/.reccall/contexts, leaving them as they are."""
    from totalrecall.exchange.legacy.reccall_files import ReccallMigration

    core = open_core()
    where = project_reference(core, project)
    migration = ReccallMigration(core.store, core.writer, core.projects, where)
    result = migration.run(
        Path.home() / ".reccall.json", Path.home() / ".reccall" / "contexts", source, dry_run=dry_run
    )
    if as_json:
        print_json(result)
    else:
        say(f"Found {result.total_shortcuts} shortcuts and {result.total_contexts} contexts.")
        say(f"{'Would migrate' if dry_run else 'Migrated'} {result.migrated}; {result.skipped} were taken in before.")
        if result.migrated:
            say(f"Local ones belong to the project {core.projects.name_of(where)}.")
        for name in result.with_secrets_removed:
            warn(f"A secret was removed from {name}.")
        for unreadable in result.errors:
            warn(f"Could not read {unreadable.shortcut}: {unreadable.error}")
    raise click.exceptions.Exit(int(bool(result.errors)))


@reccall.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def export(folder: Path) -> None:
    """Write every context to DIR, laid out as ~/.reccall/contexts is."""
    from totalrecall.contexts.model import Filters
    from totalrecall.exchange.legacy.reccall_files import write_tree

    everything = open_core().contexts.listing(None, Filters(), whole=True)
    write_tree(folder, everything)
    say(f"Wrote {len(everything)} contexts to {folder}")


def main() -> None:
    run(reccall, "reccall")


if __name__ == "__main__":
    main()
