"""Machines that share a project through a hub."""

import pytest

from tests.support import Clock, make_repository
from tests.support.postgres import sql
from tests.support.sessions import Session
from tests.support.shortcuts import briefing_of
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.model.records import Scope
from totalrecall.operations.hub import Hub

REMOTE = "https://git.example/acme/shop.git"


class Machine:
    def __init__(self, folder, url, days_off, knowledge_only=False):
        self.home, self.clock = Home(folder / "data"), Clock()
        self.clock.advance(days=days_off)
        self.clone = make_repository(folder / f"clone{days_off}", {"shop/cart.py": ""}, REMOTE)
        self.core = Core(self.home, clock=self.clock)
        Hub(self.core).add(url)
        Hub(self.core).share(str(self.clone), knowledge_only=knowledge_only)

    def restart(self):
        self.core.close()
        self.core = Core(self.home, clock=self.clock)

    def sync(self):
        return Hub(self.core).sync()[0]

    def decide(self, text, **more):
        return self.core.save.knowledge(
            str(self.clone), knowledge_type="decision", title="Decided", content=text, metadata={}, **more
        ).id

    def work(self, text):
        session = Session.in_process(self.core, self.clone)
        session.prompt(f"Please implement {text} in the cart")
        session.edit("shop/cart.py", "old", text)
        session.reply(f"The cart now handles {text} properly.")
        session.end()
        return session

    def memories(self, **scope):
        return self.core.store.memories.newest(Scope(history=True, **scope), 10_000)

    def holding(self, text):
        return next(memory for memory in self.memories() if text in memory.content and memory.kind != "summary")

    def state(self):
        store = self.core.store
        return {
            m.gid: (
                *(m.kind, m.title, m.content, m.state, m.confirmed, m.session, m.created_at),
                store.memories.gids_of([m.replaced_by]).get(m.replaced_by),
                sorted(version.content for version in store.versions.of(m.id)),
            )
            for m in self.memories()
        }

    def briefing(self):
        return briefing_of(self.core, str(self.clone))


def on_hub(url):
    return str(sql(url, "SELECT e::text FROM totalrecall_entries e"))


def settle(*machines):
    for _ in range(6):
        outcomes = [one.sync() for one in machines]
        if not any(outcome.sent or outcome.received or outcome.erased for outcome in outcomes):
            return
    pytest.fail("they keep sending")
