"""Whatever two machines do, in whatever order: what was forgotten is nowhere, and all else is still there."""

import tempfile
from itertools import count
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.support import EXAMPLES, Clock, make_repository
from tests.support.postgres import sql
from tests.support.sessions import Session
from tests.support.shortcuts import briefing_of, import_into
from totalrecall.contexts.model import Fields
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.operations.contexts import Library
from totalrecall.operations.exchanging import Export
from totalrecall.operations.hub import Hub
from totalrecall.operations.team import Team
from totalrecall.worker.state import core

WHO, WHICH = st.integers(0, 1), st.integers(0, 30)


class Machine:
    def __init__(self, folder, project, url, clock):
        self._folder, self._url, self._clock, self.project = folder, url, clock, str(project)
        self.copies = []  # backups and exports, each with the words that it held
        self.knows_forgotten = set()
        self.open()
        self.join()

    def open(self):
        self.core = Core(Home(Path(tempfile.mkdtemp(dir=self._folder))), clock=self._clock)

    def join(self):
        Hub(self.core).add(self._url)
        Hub(self.core).share(self.project, knowledge_only=False)
        Team(self.core).turn(Team(self.core).add(self.project, ".totalrecall", "team", is_folder=True), on=True)

    @property
    def repository(self):
        return Team(self.core).named(self.project, "team")

    def memories(self):
        return self.core.store.memories.in_order_of_id(Scope(history=True), 0, 10_000)

    def export(self):
        file = Path(tempfile.mkdtemp(dir=self._folder), "export.jsonl")
        file.write_text(self.text())
        return file

    def text(self):
        return "".join(Export().run(self.core))

    def take_in(self, export):
        assert import_into(self.core, export, dry_run=False).error_details == []

    def sync_team(self):
        assert Team(self.core).sync(self.repository, self.project).problems == []


class TwoMachines(RuleBasedStateMachine):
    def __init__(self, folder, url):
        super().__init__()
        self.url, self.project, self.clock = url, make_repository(folder / "shop", {"cart.py": ""}), Clock()
        self.machines = [Machine(folder, self.project, url, self.clock) for _ in range(2)]
        self.words = (f"zq{number}qz" for number in count())
        self.gids = {}  # of the one memory that each word was written into
        self.forgotten, self.overwritten = set(), set()  # global ids, and words
        self.must_hold = [set(), set()]  # global ids
        self.sessions = [None, None]

    def pick(self, who, which, *kinds):
        found = [m for m in self.machines[who].memories() if m.gid in self.gids.values() and m.state != "held"]
        found = [m for m in found if not kinds or m.kind in kinds]
        return found[which % len(found)] if found else None

    def wrote(self, who, word):
        memory = next(m for m in self.machines[who].memories() if word in m.content and m.kind != "summary")
        self.gids[word] = memory.gid
        self.must_hold[who].add(memory.gid)

    def held_words(self, who):
        text = self.machines[who].text()
        return {word for word in self.gids if word in text}

    @initialize()
    def begin(self):
        self.capture(0, True, True)
        self.save(0, False, True)
        self.keep_copies(0)
        self.settle()
        self.keep_copies(1)

    @rule(who=WHO, is_new=st.booleans(), has_rule=st.booleans())
    def capture(self, who, is_new, has_rule):
        if is_new or not self.sessions[who]:
            self.sessions[who] = Session.in_process(self.machines[who].core, self.project)
        session, asked, answered = self.sessions[who], next(self.words), next(self.words)
        session.prompt(
            f"Please implement {asked} in the cart." + (f" Never use {asked} for money." if has_rule else "")
        )
        session.edit("cart.py")
        session.reply(f"The cart now handles {answered} properly.")
        self.wrote(who, asked)
        self.wrote(who, answered)

    @rule(who=WHO, is_context=st.booleans(), is_shared=st.booleans())
    def save(self, who, is_context, is_shared):
        one, word = self.machines[who], next(self.words)
        if is_context:
            Library(one.core).create(one.project, Fields(name=f"guide{len(self.gids)}", content=word))
        else:
            one.core.save.knowledge(one.project, knowledge_type="decision", title="Decided", content=word, metadata={})
        self.wrote(who, word)
        if is_shared:
            Team(one.core).share(one.repository, one.core.store.memories.with_gid(self.gids[word]))

    @rule(who=WHO, which=WHICH)
    def edit(self, who, which):
        if memory := self.pick(who, which):
            word = next(self.words)
            self.machines[who].core.editing.update(memory.id, {"content": f"Please make it {word} instead."})
            self.overwritten |= {old for old in self.gids if old in memory.content}
            self.gids[word] = memory.gid

    @rule(who=WHO, which=WHICH, verdict=st.sampled_from(["confirm", "wrong", "restore"]))
    def review(self, who, which, verdict):
        if memory := self.pick(who, which):
            self.machines[who].core.reviewing.judge(memory.id, verdict)

    @rule(who=WHO, which=WHICH)
    def forget(self, who, which):
        if memory := self.pick(who, which):
            self.machines[who].core.forgetting.forget(memory.id)
            self.forgotten.add(memory.gid)
            self.machines[who].knows_forgotten.add(memory.gid)

    @rule(who=WHO)
    def keep_copies(self, who):
        one = self.machines[who]
        one.copies.append((one.core.back_up()[0].path, one.export(), self.held_words(who)))

    @rule(who=WHO, source=WHO, which=WHICH)
    def import_an_older_export(self, who, source, which):
        if copies := self.machines[source].copies:
            self.machines[who].take_in(copies[which % len(copies)][1])

    @rule(who=WHO, which=WHICH)
    def restore(self, who, which):
        one = self.machines[who]
        if one.copies:
            Hub(one.core).sync()  # or what is newer than the backup would be lost, as asked
            one.sync_team()
            backup, _, words = one.copies[which % len(one.copies)]
            one.core.backups.restore(backup)
            self.must_hold[who] = {self.gids[word] for word in words}

    @rule(who=WHO)
    def move_to_a_new_folder(self, who):
        one = self.machines[who]
        export = one.export()
        one.core.close()
        one.open()
        one.take_in(export)
        one.join()
        self.sessions[who] = None

    @rule(who=WHO)
    def rebuild(self, who):
        core = self.machines[who].core
        for session_id in core.store.sessions.of_editors():
            core.deriver.rebuild(session_id)

    @rule(who=WHO)
    def sync_hub(self, who):
        self.machines[who].Hub(core).sync()

    @rule(who=WHO)
    def sync_team(self, who):
        self.machines[who].sync_team()

    def words_of(self, gids):
        return {word for word, gid in self.gids.items() if gid in gids}

    @invariant()
    def what_was_forgotten_is_nowhere(self):
        """A summary from a machine that has not heard yet may quote it, until both have synced."""
        for one in self.machines:
            assert one.knows_forgotten.isdisjoint(memory.gid for memory in one.memories())

    @invariant()
    def all_else_is_still_there(self):
        for one, gids in zip(self.machines, self.must_hold, strict=True):
            assert gids - self.forgotten <= {memory.gid for memory in one.memories()}

    @rule()
    def settle(self):
        for one in self.machines * 3:
            Hub(one.core).sync()
            one.sync_team()
        files = [file.read_text() for file in self.project.glob(".totalrecall/*/*.md")]
        places = {
            "the hub": "\n".join(map(str, sql(self.url, "TABLE totalrecall_entries"))),
            "the team's files": str(files),
        }
        gone = self.words_of(self.forgotten)
        for who, one in enumerate(self.machines):
            places[f"machine {who}"] = one.text() + briefing_of(one.core, one.project)
            assert self.gids.keys() - gone - self.overwritten <= self.held_words(who)
            self.must_hold[who], one.knows_forgotten = set(self.gids.values()), set(self.forgotten)
        for place, text in places.items():
            found = [line for line in text.splitlines() if any(word in line for word in gone)]
            assert not found, f"{place} holds one of {gone}: {found[0]}"

    def teardown(self):
        try:
            self.settle()
        finally:
            for one in self.machines:
                one.core.close()


def test_any_sequence_forgets_all_that_was_meant_and_nothing_else(server, tmp_path):
    run_state_machine_as_test(
        lambda: TwoMachines(Path(tempfile.mkdtemp(dir=tmp_path)), server.new_database()),
        settings=settings(max_examples=max(EXAMPLES // 30, 1), stateful_step_count=30, phases=[Phase.generate]),
    )
