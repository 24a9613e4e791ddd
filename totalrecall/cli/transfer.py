"""Commands that bring memories in and take them out."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    json_option,
    open_core,
    print_json,
    progress_bar,
    project_reference,
    say,
    warn,
    worker_control,
    yes_option,
)
from totalrecall.cli.operations import operation_command
from totalrecall.language.text import count, some_of

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.exchanging import Export
    from totalrecall.operations.results import HistoryReport

_FEW_ERRORS = 3


@contextmanager
def reading_transcripts() -> Iterator[Callable[..., None]]:
    try:
        with progress_bar("Reading transcripts", None) as advance:
            yield advance
    except KeyboardInterrupt:
        warn("Stopped. What was read is kept, and `totalrecall import-history` goes on from there.")
        raise click.exceptions.Exit(130) from None


def describe_history(report: HistoryReport) -> str:
    gained = f"{count(report.events, 'new event')} in {count(report.sessions, 'session')}"
    lines = [f"Read {count(report.files, 'transcript')}: {gained}."]
    for number, text in (
        (report.notes, f"Claude Code's own notes: {report.notes:,} added, updated or removed."),
        (report.unchanged, f"Unchanged since the last import: {count(report.unchanged, 'file')}."),
        (report.excluded, f"Left out, as excluded or paused: {count(report.excluded, 'event')}."),
        (report.bad_lines, f"Skipped {count(report.bad_lines, 'line')} that could not be read."),
        (len(report.first_bad_lines), f"The first in each file: {some_of(report.first_bad_lines, 3)}"),
        (len(report.not_transcripts), f"Not a transcript of a known editor: {some_of(report.not_transcripts, 3)}"),
    ):
        if number:
            lines.append(text)
    return "\n".join(lines)


@click.command("import-history")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--project", metavar="NAME", help="Put new sessions in this project, whichever folder they name.")
@click.option("--exclude", metavar="FOLDER", multiple=True, help="Add it to capture.exclude first.")
@json_option
@yes_option
def import_history(
    paths: tuple[Path, ...], project: str | None, exclude: tuple[str, ...], as_json: bool, yes: bool
) -> None:
    """Read your editors' earlier sessions.

    With no PATH, their own folders are searched. It can be interrupted and repeated: nothing is stored twice.
    """
    from totalrecall.operations.history import ImportHistory

    core = open_core()
    folders = tuple(folder if folder.startswith(("~", "*")) else os.path.abspath(folder) for folder in exclude)
    if added := [folder for folder in folders if folder not in core.config.checked().excluded]:
        core.config.set("capture.exclude", [*core.config.settings.excluded, *added])
        warn(f"Added to capture.exclude, so that later imports and live sessions leave it out too: {', '.join(added)}")
    with reading_transcripts() as advance:
        report, found = ImportHistory(paths=paths, project=project_reference(core, project) if project else "").run(
            core, advance
        )
    if as_json:
        print_json(report)
    else:
        say(describe_history(report) if found else "No transcripts were found. Name a file or a folder.")
        if report.events:
            later = "in the background" if worker_control().address() else "once the worker runs"
            say(f"Keyword search has them now. Search by meaning follows {later}, newest first.")
    for problem in report.unreadable:
        warn(problem)
    read_nothing = paths and report.not_transcripts and not (report.files or report.unchanged)
    raise click.exceptions.Exit(int(bool(report.unreadable or read_nothing)))


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check it, and store nothing.")
@json_option
def import_file(file: Path, dry_run: bool, as_json: bool) -> None:
    """Take in an export, or Total Recall 4's export or database."""
    from totalrecall.operations.exchanging import Import

    core = open_core()
    with progress_bar("Importing", None):
        report = Import(dry_run=dry_run).run(core, file)
    if as_json:
        print_json(report)
    else:
        say(report.describe())
        is_another_form = report.errors == report.total > _FEW_ERRORS  # naming each line would help nobody
        for problem in report.error_details[: _FEW_ERRORS if is_another_form else None]:
            warn(f"{problem.place}: {problem.error}")
        if is_another_form:
            warn("No line of it is a record. Only JSONL can be imported: export with --format jsonl.")
    raise click.exceptions.Exit(int(bool(report.errors)))


@operation_command("exchanging:Export", only=("format", "type", "start", "end"), defaults={"format": None})
@click.option("--project", "named", metavar="NAME", help="A name or a folder. Default: every project.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
def export(core: Core, wanted: Export, named: str | None, output: Path | None) -> None:
    """Write memories as JSONL, which carries everything, or as JSON or Markdown.

    Without --format, the file's ending decides, and otherwise it is JSONL.
    """

    from totalrecall.files import replacing
    from totalrecall.operations.exchanging import format_for

    project = project_reference(core, named) if named else None
    pieces = replace(wanted, project=project, format=wanted.format or format_for(output)).run(core)
    if output is None:
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        return
    with replacing(output) as file:
        file.writelines(piece.encode() for piece in pieces)
    say(f"Wrote {output}")


COMMANDS = [import_history, import_file, export]
