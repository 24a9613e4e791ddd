"""The part of `setup` that imports earlier sessions, and shows what they hold."""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import has_terminal, say, warn
from totalrecall.cli.transfer import describe_history, reading_transcripts
from totalrecall.language.text import count

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.results import Glance


def offer_history(core: Core, yes: bool) -> list[Glance]:
    """Offer to import history, and read what the first briefing needs. Return the rest, which is left to the worker."""
    from totalrecall.operations.history import FirstImport

    if not (files := (first := FirstImport.due(core)).files):
        return []
    found = f"Found {count(len(files), 'transcript')} of earlier sessions."
    if not (yes or (has_terminal() and click.confirm(f"{found} Import them?", default=True))):
        say(f"{found} To import them, run: totalrecall import-history")
        return []
    with reading_transcripts() as advance:
        report, waiting = first.run(core, advance)
    say(describe_history(report))
    for problem in report.unreadable:
        warn(problem)
    return waiting


def show_findings(core: Core, waiting: list[Glance]) -> None:
    from totalrecall.operations.first_look import first_look

    if not (look := first_look(core, os.getcwd(), waiting)):
        return
    gone = f", and in {count(look.gone_folders, 'folder')} that cannot be found" if look.gone_folders else ""
    say(f"\nYour history: {count(look.sessions, 'session')} in {count(look.projects, 'project')}{gone}.", bold=True)
    if waiting:
        say(f"The worker is reading the other {count(len(waiting), 'transcript')}. To see how far: totalrecall status")
    if look.briefing:
        say(f"\nYour next session in {look.project} starts with this:", bold=True)
        say(look.briefing)
    if look.query:
        elsewhere = "" if look.is_here else f" --project {shlex.quote(look.project)}"
        say(f'\nTry: totalrecall search "{look.query}"{elsewhere}', bold=True)
