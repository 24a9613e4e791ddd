"""The part of `setup` that imports earlier sessions, and shows what they hold."""

from __future__ import annotations

import os
import shlex
from itertools import accumulate
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import has_terminal, say, warn
from totalrecall.cli.transfer import describe_history, read_history
from totalrecall.language.text import count

if TYPE_CHECKING:
    from totalrecall.capture.survey import Glance
    from totalrecall.core import Core

BYTES_AT_ONCE = 8_000_000  # a few seconds' work, and more sessions than a briefing tells of


def offer_history(core: Core, yes: bool) -> list[Glance]:
    """Reads what the first briefing needs. Returns the rest, which is left to the worker."""
    from totalrecall.capture.survey import by_urgency
    from totalrecall.capture.transcripts import find_transcripts
    from totalrecall.projects.checkout import Checkout

    if not (files := core.history.unread(find_transcripts())):
        return []
    found = f"Found {count(len(files), 'transcript')} of earlier sessions."
    if not (yes or (has_terminal() and click.confirm(f"{found} Import them?", default=True))):
        say(f"{found} To import them, run: totalrecall import-history")
        return []
    glances = by_urgency(files, Checkout.at("."))
    at_once = 1 + sum(size < BYTES_AT_ONCE for size in accumulate(glance.size for glance in glances))
    report = read_history(core, [glance.path for glance in glances[:at_once]])
    core.backlog.replace(waiting := glances[at_once:])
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
