"""Forgetting all that holds a text, or belongs to a session, a project or a time."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from totalrecall.curation.forgetting import Forgetting, Forgotten
from totalrecall.curation.reach import Forgettable, copies_elsewhere, describe_reach
from totalrecall.errors import InvalidInput
from totalrecall.language.text import count, one_line, some_of
from totalrecall.language.whole_words import WholeWords
from totalrecall.model.kinds import CommandRun, Context
from totalrecall.model.records import MAX_ID, Memory, Scope
from totalrecall.model.story import Fact
from totalrecall.store import Store
from totalrecall.store.attachments import Attachment

_EXAMPLES = 10
_BATCH = 2000
_PLURALS = {"summary": "summaries", "knowledge": "knowledge"}


@dataclass(frozen=True)
class Selection:
    """What to forget. It names things by their global ids, so that it means the same in a backup."""

    text: str = ""  # matched as whole words; empty for everything
    project_gid: str | None = None
    session_key: str | None = None
    before: int | None = None
    everywhere: bool = True  # also on the hub and in a team's repository
    keep_backups: bool = False


@dataclass(frozen=True)
class Sweep:
    """What would go, or has gone."""

    ids: list[int]
    by_kind: dict[str, int]  # also saved checkpoints, earlier versions and the names of branches
    by_project: dict[str, int]
    examples: list[str]  # only in a preview
    forgotten: Forgotten | None = None  # None in a preview, and if nothing matched
    goes_to: dict[str, int] = field(default_factory=dict)  # entries that the hub or a team's repository loses
    stays_on: dict[str, int] = field(default_factory=dict)  # and those that they keep
    token: str = ""  # of a preview: confirming with it erases only what the preview showed

    def describe(self) -> str:
        if not self.by_kind:
            return "Nothing matches."
        kinds = ", ".join(count(n, kind, _PLURALS.get(kind, f"{kind}s")) for kind, n in self.by_kind.items())
        projects = some_of([f"{name} ({n})" for name, n in self.by_project.items()], _EXAMPLES)
        what = f"{kinds}, in {projects}." if projects else f"{kinds}."
        if "backup" in self.by_kind:
            what = f"what matches in {kinds}. The memory itself holds none of it."
        if self.forgotten:
            return "\n".join([f"Forgot {what}", *self.forgotten.what_is_left()])
        more = [f"and {len(self.ids) - len(self.examples)} more"] if len(self.ids) > len(self.examples) else []
        listing = "\n  ".join([f"This would forget {what}", *self.examples, *more])
        advice = ["To forget them there too, add --everywhere."] if self.stays_on else []
        return "\n".join([listing, *describe_reach(self.goes_to, self.stays_on), *advice])


@dataclass
class _Chosen:
    things: list[Forgettable] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    rewritten: list[int] = field(default_factory=list)  # summaries that stay, as some of their records do
    expired: list[tuple[Memory, list[str]]] = field(
        default_factory=list
    )  # of those, with the records that they outlived

    @property
    def memories(self) -> list[Memory]:
        return [thing for thing in self.things if isinstance(thing, Memory)]


class BulkForgetting:
    """Forgets one selection from one store.

    `asker` is the session through which the user is asking. Showing a preview there repeats the text, so what that
    session records after the preview does not spoil its token.
    """

    def __init__(self, store: Store, forgetting: Forgetting, selection: Selection, asker: str | None = None) -> None:
        self._store = store
        self._forgetting = forgetting
        self._selection = selection
        self._asker = asker
        self._words = WholeWords(selection.text)

    def preview(self) -> Sweep:
        chosen = self._choose()
        examples = [f"#{m.id} {m.type}: {one_line(m.title, 100)}" for m in chosen.memories[:_EXAMPLES]]
        token = self._token(chosen, self._store.memories.last_id_given())
        return replace(self._tally(chosen), examples=examples, token=token)

    def forget(self, token: str | None = None) -> Sweep:
        """Erase the selection. With a preview's token, refuse if it now takes in anything that was not shown."""
        selection = self._selection
        erase = partial(self._forgetting.erase, everywhere=selection.everywhere, keep_backups=selection.keep_backups)
        with self._store.transaction():
            chosen = self._choose()
            self._check(token, chosen)
            for branch in chosen.branches:
                self._forgetting.erase_branch(branch, (self._scope() or Scope()).project_id)
            erase(chosen.things)
            for summary, gids in chosen.expired:
                self._forgetting.erase_expired(
                    summary, gids, everywhere=selection.everywhere, keep_backups=selection.keep_backups
                )
            if selection.text and (rest := list(filter(self._holds, self._store.memories.get_many(chosen.rewritten)))):
                erase(rest)
                chosen.things += rest
            self._store.checkouts.drop_news()
            self._store.branches.drop_unrecorded()
            if not selection.text:
                self._seal(chosen.memories)
        sweep = self._tally(chosen)
        forgotten = self._forgetting.account_for(chosen.things, everywhere=selection.everywhere)
        return replace(sweep, forgotten=forgotten) if sweep.by_kind else sweep

    def _scope(self) -> Scope | None:
        """Return the selection's scope in this store, or None if the store lacks its project or its session."""
        selection = self._selection
        project = self._store.projects.with_gid(selection.project_gid) if selection.project_gid else None
        session = self._store.sessions.with_key(selection.session_key) if selection.session_key else None
        if (selection.project_gid and not project) or (selection.session_key and not session):
            return None
        return Scope(
            project_id=project.id if project else None,
            session_id=session.id if session else None,
            until=selection.before,
        )

    def _choose(self) -> _Chosen:
        if (scope := self._scope()) is None:
            return _Chosen()
        found = self._forgetting.with_derived(list(filter(self._holds, self._everything_in(scope))))
        gids = {memory.gid for memory in found}
        rewritten, expired = [], []
        for summary in (memory for memory in found if memory.kind == "summary"):
            facts = self._store.facts.of_turns(summary.id)
            records, outlived = {fact.source_gid for fact in facts}, self._expired_among(facts, scope)
            going = gids.union(outlived)
            if records & going and records - going:
                rewritten.append(summary.id)
                expired += [(summary, outlived)] if outlived else []
        attachments = [
            one for one in self._store.attachments.all() if one.owner not in gids and self._takes(one, scope)
        ]
        branches = list(filter(self._words.occur_in, self._store.sessions.branches(scope)))
        things: list[Forgettable] = [*(memory for memory in found if memory.id not in rewritten), *attachments]
        return _Chosen(things, branches, rewritten, expired)

    def _expired_among(self, facts: list[Fact], scope: Scope) -> list[str]:
        """Return the global ids of the selected records that only these facts are left of."""
        selected = {
            gid
            for fact in facts
            for gid, text in fact.quotations
            if fact.at < (scope.until or MAX_ID)
            and (not self._selection.text or (fact.kind != "task" and self._words.occur_in(text)))
        }
        return sorted(selected - {memory.gid for memory in self._store.memories.with_gids(list(selected))})

    def _everything_in(self, scope: Scope) -> Iterator[Memory]:
        last = 0
        while batch := self._store.memories.in_order_of_id(scope, last, _BATCH):
            yield from batch
            last = batch[-1].id

    def _holds(self, memory: Memory) -> bool:
        if not self._selection.text:
            return True
        facts = self._store.facts.of_turns(memory.id) if memory.kind == "summary" else []
        return self._words.occur_in(
            "\n".join([*_own_words(memory), *(text for fact in facts for _, text in fact.quotations)])
        )

    def _takes(self, attachment: Attachment, scope: Scope) -> bool:
        return (
            scope.project_id in (None, attachment.project_id)
            and scope.session_id in (None, attachment.session_id)
            and (scope.until is None or attachment.created_at < scope.until)
            and (not self._selection.text or self._words.occur_in(attachment.text))
        )

    def _token(self, chosen: _Chosen, last_id: int) -> str:
        def is_from_the_asking(thing: Forgettable) -> bool:
            is_askers = isinstance(thing, Memory) and self._asker is not None and thing.session == self._asker
            return is_askers and isinstance(thing, Memory) and (thing.id > last_id or thing.kind == "summary")

        shown = sorted(thing.gid for thing in chosen.things if not is_from_the_asking(thing))
        shown += [gid for _, gids in chosen.expired for gid in gids]
        return f"{last_id}-{hashlib.sha256(ascii((self._selection, shown)).encode()).hexdigest()[:12]}"

    def _check(self, token: str | None, chosen: _Chosen) -> None:
        if token is None:
            return
        last_id = token.partition("-")[0]
        if not (last_id.isdecimal() and len(last_id) < 20 and token == self._token(chosen, int(last_id))):
            raise InvalidInput(
                "token", "is not from a preview of this selection as it is now. Nothing was erased. Preview it again."
            )

    def _tally(self, chosen: _Chosen) -> Sweep:
        kinds = Counter[str](thing.kind for thing in chosen.things) + Counter({"branch name": len(chosen.branches)})
        kinds += Counter({"expired record": sum(len(gids) for _, gids in chosen.expired)})
        projects = Counter(memory.project for memory in chosen.memories)
        sweep = Sweep(
            [memory.id for memory in chosen.memories], dict(kinds.most_common()), dict(projects.most_common()), []
        )
        elsewhere = copies_elsewhere(self._store, chosen.things)
        return replace(sweep, goes_to=elsewhere) if self._selection.everywhere else replace(sweep, stays_on=elsewhere)

    def _seal(self, gone: list[Memory]) -> None:
        """Keep a transcript from adding what the hooks had missed of the same period."""
        ends = {m.session_id: m.created_at for m in sorted(gone, key=lambda m: m.created_at) if m.session_id}
        for session_id, end in ends.items():
            if session := self._store.sessions.get(session_id):
                self._store.verdicts.skip(session, 0, end)


def _own_words(memory: Memory) -> list[str]:
    """Return the texts of a memory that a person or a tool wrote, without the labels that we give it."""
    context = memory.details_as(Context)
    texts = [memory.title, memory.full_text, *memory.files, *memory.concepts, context.category, context.repository]
    return [*texts, memory.details_as(CommandRun).folder, json.dumps(context.ml or "", ensure_ascii=False)]
