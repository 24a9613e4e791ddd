"""Commands that show what assistants were told, and settle what is in doubt."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    MEMORY_ID,
    all_projects_option,
    has_terminal,
    json_option,
    open_core,
    print_json,
    project_id,
    project_option,
    say,
)

if TYPE_CHECKING:
    from totalrecall.core import Core
    from totalrecall.memory.reviewing import Question, Verdict

_TRIGGERS = {
    "start": "the session started",
    "compaction": "the session was compacted",
    "subagent": "a subagent started",
    "prompt": "a prompt matched",
    "file": "a file was read or edited",
    "failure": "a known error came back",
}


@click.command()
@click.argument("limit", type=click.IntRange(1, 1000), default=10)
@click.option("--session", type=MEMORY_ID, help="Only this session, by its id in `totalrecall sessions`.")
@project_option
@json_option
def why(limit: int, session: int | None, project: str | None, as_json: bool) -> None:
    """Show what assistants were last told, and why."""
    from totalrecall.language.text import one_line
    from totalrecall.recall.pages import heading, standing
    from totalrecall.sdk.results import Injection

    core = open_core()
    logged = core.store.injections.latest(None if session else project_id(core, project), session, limit)
    injections = list(map(Injection.of, logged))
    if as_json:
        print_json(injections)
        return
    for told in reversed(injections):
        when = f"{told.created_at.astimezone():%Y-%m-%d %H:%M}"
        say(f"{when}, session {told.session_id}: {_TRIGGERS[told.trigger]} (about {told.tokens} tokens)", bold=True)
        for item in told.memories:
            memory = core.store.memories.get(item.id)
            notes = [f"score {item.score:.2f}"] if item.score is not None else []
            notes += standing(memory) if memory else ["no longer stored"]
            say(
                f"  {one_line(heading(memory), 100) if memory else f'#{item.id}'}"
                + f" ({', '.join(notes)})" * bool(notes)
            )
    say("If one is wrong: totalrecall review wrong ID" if injections else "Nothing has been injected here yet.")


def _describe(core: Core, question: Question) -> str:
    from totalrecall.recall.entries import knowledge_line

    lines = [knowledge_line(core.store, entry, core.clock()) for entry in (question.memory, question.older) if entry]
    return "\n".join(["These seem to contradict each other:" if question.older else "Noticed:", *lines])


def _ask(core: Core, question: Question) -> None:
    newer, older = question.memory, question.older
    if any(core.store.memories.require(entry.id).state != "current" for entry in (newer, older) if entry):
        return  # settled by an earlier answer
    answers: dict[str, tuple[int, Verdict]] = {"confirm": (newer.id, "confirm"), "dismiss": (newer.id, "wrong")}
    if older:
        answers = {
            str(newer.id): (newer.id, "keep"),
            str(older.id): (older.id, "keep"),
            "both": (newer.id, "keep-both"),
        }
    say(f"\n{_describe(core, question)}")
    choice = click.Choice([*answers, "skip"], case_sensitive=False)
    answer = click.prompt("Which holds?" if older else "Does it hold?", type=choice, default="skip")
    if answer in answers:
        core.reviewing.judge(*answers[answer])


@click.group(invoke_without_command=True)
@project_option
@all_projects_option
@json_option
@click.pass_context
def review(ctx: click.Context, project: str | None, all_projects: bool, as_json: bool) -> None:
    """Confirm or dismiss noticed rules, and settle conflicts.

    On a terminal it asks about each; elsewhere it lists them.
    """
    from totalrecall.sdk.results import ReviewItem

    if ctx.invoked_subcommand:
        return
    core = open_core()
    questions = core.reviewing.questions(project_id(core, project, all_projects))
    if as_json:
        print_json(list(map(ReviewItem.of, questions)))
    elif not questions:
        say("Nothing needs a review.")
    elif has_terminal():
        for question in questions:
            _ask(core, question)
    else:
        say("\n".join(_describe(core, question) for question in questions))
        say("Settle each with: totalrecall review confirm|dismiss|keep|keep-both ID")


def _add_verdict(name: str, verdict: Verdict, summary: str, done: str) -> None:
    @review.command(name, help=summary)
    @click.argument("id", type=MEMORY_ID)
    def command(id: int) -> None:
        say(f"#{open_core().reviewing.judge(id, verdict).id} {done}.")


_add_verdict("confirm", "confirm", "A noticed rule or decision does hold.", "is confirmed")
_add_verdict("dismiss", "wrong", "It does not hold, and is not noticed again.", "is dismissed")
_add_verdict("wrong", "wrong", "Never inject this memory again.", "is marked wrong, and stays only in history")
_add_verdict("keep", "keep", "This one supersedes what it conflicts with.", "now replaces what it conflicted with")
_add_verdict("keep-both", "keep-both", "Its conflicts are none.", "and the others all stay")
_add_verdict("restore", "restore", "Make a wrong or superseded memory current again.", "is current again")

COMMANDS = [why, review]
