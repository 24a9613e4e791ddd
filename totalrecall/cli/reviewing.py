"""Commands that show what assistants were told, and settle what is in doubt."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    all_projects_option,
    has_terminal,
    json_option,
    open_core,
    print_json,
    project_option,
    project_to_read,
    say,
)
from totalrecall.cli.operations import operation_command

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.operations.results import Question, Ruling
    from totalrecall.operations.reviewing import Judge, ListInjections, WriteDown

_TRIGGERS = {
    "start": "the session started",
    "compaction": "the session was compacted",
    "subagent": "a subagent started",
    "prompt": "a prompt matched",
    "file": "a file was read or edited",
    "command": "a command ran",
    "failure": "a tool failed",
    "ask": "it was asked for lessons",
}


@operation_command("reviewing:ListInjections", positional=("limit",), spelled={"session_id": "session"})
@project_option
@json_option
def why(core: Core, listing: ListInjections, as_json: bool) -> None:
    """Show what assistants were last told, and why."""
    from dataclasses import replace

    from totalrecall.language.text import one_line
    from totalrecall.operations.reading import look_at
    from totalrecall.operations.results import heading, standing
    from totalrecall.sdk.results import Injection

    if listing.session_id:  # whichever project it is in
        listing = replace(listing, project=None)
    injections = list(map(Injection.of, listing.run(core)))
    if as_json:
        print_json(injections)
        return
    for told in reversed(injections):
        when = f"{told.created_at.astimezone():%Y-%m-%d %H:%M}"
        say(f"{when}, session {told.session_id}: {_TRIGGERS[told.trigger]} (about {told.tokens} tokens)", bold=True)
        for item in told.memories:
            memory = next(iter(look_at(item.id).run(core)), None)
            notes = [f"score {item.score:.2f}"] if item.score is not None else []
            notes += standing(memory) if memory else ["no longer stored"]
            line = one_line(heading(memory), 100) if memory else f"#{item.id}"
            say(f"  {line} ({', '.join(notes)})" if notes else f"  {line}")
    say("If one is wrong: totalrecall review wrong ID" if injections else "Nothing has been injected here yet.")


def _describe(core: Core, question: Question, with_project: bool) -> tuple[str, list[str]]:
    """Return a heading, and the entries under it."""
    from totalrecall.operations.reviewing import describe_entries

    heading = (
        "These seem to contradict each other"
        if question.older
        else "Learned"
        if question.memory.is_lesson
        else "Noticed"
    )
    place = f" in {question.project}" if with_project and question.project else ""
    return f"{heading}{place}:", describe_entries(core, question)


def _list(core: Core, questions: list[Question], with_project: bool) -> None:
    noticed: dict[str, list[str]] = {}
    for heading, lines in (_describe(core, question, with_project) for question in questions if not question.older):
        noticed.setdefault(heading, []).extend(lines)
    conflicts = [_describe(core, question, with_project) for question in questions if question.older]
    for groups, verdicts in ((list(noticed.items()), "confirm|dismiss"), (conflicts, "keep|keep-both")):
        for heading, lines in groups:
            say("\n".join([heading, *lines]))
        if groups:
            say(f"Settle each with: totalrecall review {verdicts} ID")


def _ask(core: Core, question: Question, with_project: bool) -> None:
    from totalrecall.operations.reviewing import Judge, is_open

    if not is_open(core, question):
        return
    newer, older = question.memory, question.older
    answers: dict[str, tuple[int, Ruling]] = {"confirm": (newer.id, "confirm"), "dismiss": (newer.id, "wrong")}
    if older:
        answers = {
            str(newer.id): (newer.id, "keep"),
            str(older.id): (older.id, "keep"),
            "both": (newer.id, "keep-both"),
        }
    heading, lines = _describe(core, question, with_project)
    say("\n".join(["", heading, *lines]))
    choice = click.Choice([*answers, "skip"], case_sensitive=False)
    answer = click.prompt("Which holds?" if older else "Does it hold?", type=choice, default="skip")
    if answer in answers:
        memory_id, verdict = answers[answer]
        other = None if older is None else newer.id if memory_id == older.id else older.id
        Judge(id=memory_id, verdict=verdict, project=question.project, over=other).run(core)


@click.group(invoke_without_command=True)
@project_option
@all_projects_option
@json_option
@click.pass_context
def review(ctx: click.Context, project: str | None, all_projects: bool, as_json: bool) -> None:
    """Confirm or dismiss lessons and noticed rules, and settle conflicts.

    On a terminal it asks about each; elsewhere it lists them.
    """
    from totalrecall.operations.reviewing import ListQuestions
    from totalrecall.sdk.results import ReviewItem

    if ctx.invoked_subcommand:
        return
    core = open_core()
    questions = ListQuestions(project=project_to_read(core, project, all_projects)).run(core)
    if as_json:
        print_json(list(map(ReviewItem.of, questions)))
    elif not questions:
        say("Nothing needs a review.")
    elif has_terminal():
        for question in questions:
            _ask(core, question, all_projects)
    else:
        _list(core, questions, all_projects)


def _add_verdict(name: str, verdict: Ruling, summary: str, done: str) -> None:
    unused = {"keep": (), "keep-both": ("everywhere",)}.get(verdict, ("everywhere", "over"))

    @operation_command("reviewing:Judge", name, positional=("id",), fixed={"verdict": verdict}, without=unused)
    def command(core: Core, judge: Judge) -> None:
        from dataclasses import replace

        say(f"#{replace(judge, project=project_to_read(core, None)).run(core).id} {done}.")

    command.help = summary
    review.add_command(command)


_add_verdict("confirm", "confirm", "A lesson, or a noticed rule or decision, does hold.", "is confirmed")
_add_verdict("dismiss", "wrong", "It does not hold, and is not noticed again.", "is dismissed")
_add_verdict("wrong", "wrong", "Never inject this memory again.", "is marked wrong, and stays only in history")
_add_verdict(
    "keep",
    "keep",
    "This one supersedes the older ones that it conflicts with, in this project.",
    "now replaces what it conflicted with",
)
_add_verdict("keep-both", "keep-both", "Its conflicts are none.", "and the others all stay")
_add_verdict("restore", "restore", "Make a wrong or superseded memory current again.", "is current again")


@operation_command("reviewing:WriteDown", "write-down", positional=("id",))
def write_down(core: Core, operation: WriteDown) -> None:
    """Add a confirmed rule to the repository's CLAUDE.md or AGENTS.md."""
    from dataclasses import replace
    from pathlib import Path

    say(replace(operation, folder=str(Path.cwd())).run(core).describe())


review.add_command(write_down)

COMMANDS = [why, review]
