"""Summaries that an earlier release derived, and stored as text."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from operator import itemgetter
from typing import Any

from totalrecall.language.similarity import compare
from totalrecall.language.words import content_words
from totalrecall.memory.writer import Writer
from totalrecall.model.kinds import Story, Summary
from totalrecall.model.records import Memory, Scope, Session
from totalrecall.model.story import Fact, FactKind
from totalrecall.store import Store
from totalrecall.store.migrations.old_sessions import OldSession
from totalrecall.story.parts import end_with, parts_of
from totalrecall.story.turns import Tally, is_record


def bring_summaries_forward(
    store: Store, writer: Writer, session: Session, old: OldSession, summaries: list[Memory]
) -> None:
    """Make stories of a session's old summaries. One whose records are gone stays text, and its tasks become facts."""
    for summary in summaries:
        if old.has_expired or not _has_its_records(store, summary):
            tasks = sorted(
                (task for task in old.tasks if task["summary_id"] == summary.id), key=itemgetter("started_at")
            )
            if tasks:
                store.facts.replace_all(
                    summary.id, [fact for pair in enumerate(tasks) for fact in _facts_of(store, *pair)]
                )
                store.sessions.mark_incomplete(session.id, story_kept_until=summary.as_of)
            if not summary.reworded_by:
                end_with(store, summary)
        elif not summary.reworded_by and summary.gid in (part.gid for part in parts_of(store, session)):
            writer.overwrite(summary, replace(summary, details=Story()))


def _has_its_records(store: Store, summary: Memory) -> bool:
    """Return False if only a part of its session is here, as after importing a filtered export."""
    stored = store.memories.oldest(Scope(session_id=summary.session_id, until=summary.as_of + 1, history=True), -1)
    records = list(filter(is_record, stored))
    asked = content_words(summary.details_as(Summary).request.removeprefix("Plan: "))
    was_asked = (
        not asked or summary.reworded_by or any(compare(asked, record.content).of_first > 0.5 for record in records)
    )
    return bool(records and was_asked)


def _facts_of(store: Store, number: int, task: dict[str, Any]) -> Iterator[Fact]:
    """Yield the facts of a task as schema 2 stored it, as one turn."""

    def fact(
        kind: FactKind, text: str = "", source: int = task["opened_by"], subject: str = "", **details: Any
    ) -> Fact:
        gid = store.memories.gids_of([source]).get(source, "")
        return Fact(kind, text, source, gid, task["started_at"], subject, details, number, number)

    has_worked, deliveries = bool(task["files"]), [*task["commits"], *task["pull_requests"]]
    yield fact(
        "task", task["title"], ended_at=task["ended_at"], size=1, did_work=has_worked, is_weighty=bool(deliveries)
    )
    yield fact("turn", **asdict(Tally(ended_at=task["ended_at"], size=1, did_work=has_worked)))
    yield from (fact("change", subject=path, count=1) for path in task["files"])
    quotations: dict[FactKind, list[dict[str, Any]]] = {
        "request": [task["request"]] if task["request"] else [],
        "outcome": task["outcome"],
        "decision": task["decisions"],
        "given up": task["given_up"],
    }
    for kind, quotes in quotations.items():
        yield from (fact(kind, quote["text"], quote["source"], quote["text"], why=quote["why"]) for quote in quotes)
    for made in deliveries:
        yield fact(
            "commit" if made in task["commits"] else "pull request", made["title"], made["source"], name=made["name"]
        )
