"""An earlier release is played by today's code, with the rules for names switched off."""

from contextlib import contextmanager

import pytest

from tests.support import backups_holding, files_holding
from tests.support.made_up_secrets import random_values
from totalrecall.capture.keys import Replay
from totalrecall.editors.events import Event, Prompted, Replied
from totalrecall.memory import redaction
from totalrecall.memory.records import Scope
from totalrecall.projects.checkout import Checkout
from totalrecall.service.doctor import examine
from totalrecall.upkeep.stored_secrets import StoredSecrets

[SECRET] = random_values("alphanumeric", 1)
SETTING = f'<add key="ApiKey" value="{SECRET}"/>'


@contextmanager
def earlier_rules(spans=lambda text: []):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(redaction, "_spans", spans)
        patch.setattr(redaction, "_redact_short", redaction._redact)
        patch.setattr(redaction, "_redact_recent", redaction._redact)
        yield


def secrets_check(home, *, fix):
    return next(check for check in examine(home, fix=fix) if check.name == "Secrets")


def test_doctor_finds_them_and_removes_them_everywhere(memory, session, core, home):
    with earlier_rules():
        session.prompt(f"From now on, always deploy with {SETTING} in the file")
        session.run(f"psql {'-q ' * 33}-c \"INSERT INTO t (password) VALUES ('{SECRET}')\"")  # cut in its title
        session.reply(f"Deployed with {SETTING}.")
        session.end()
        wrong = memory.store_knowledge("decision", "Billing", "The queue is SQS", reason=SETTING)
        memory.review_memory(wrong, "wrong")
        memory.contexts.create("deploy", SETTING)
        memory.contexts.update("deploy", content="Nothing secret")
        memory.create_checkpoint(session.id, task=SETTING)
        core.back_up()
    total = core.store.memories.total()

    found = secrets_check(home, fix=False)
    assert (found.outcome, f"#{wrong}" in found.detail, "backup-" in found.detail) == ("failed", True, True)
    assert SECRET not in found.detail
    assert files_holding(home.root, SECRET)
    assert secrets_check(home, fix=True).outcome == "ok"
    assert files_holding(home.root, SECRET[:8]) + backups_holding(home, SECRET[:8]) == []
    assert (core.store.memories.total(), bool(backups_holding(home, "The queue is SQS"))) == (total, True)
    assert core.store.integrity.keyword_index_agrees()


def test_a_backup_that_cannot_be_read_is_named(core, home):
    home.backups.mkdir()
    (home.backups / "original-1.db").write_bytes(b"another program's")
    found = secrets_check(home, fix=True)
    assert (found.outcome, "original-1.db" in found.detail) == ("warning", True)


@pytest.fixture(params=["turn-0000-0000-0001", ""], ids=["with ids", "without"])
def read(request, core, shop):
    """Reads a transcript whose lines have no id, and gives the conversation as it is then stored."""

    def read(*actions):
        replay = Replay()
        for action in actions:
            event = Event("codex", "s", 1_700_000_000_000, str(shop), action, call=request.param)
            core.recorder.record(event, Checkout.at(str(shop)), replay=replay)
        return core.store.memories.oldest(Scope(kinds=("prompt", "message")), 10)

    return read


@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_text_that_is_redacted_only_now_is_not_doubled(read, core, is_fixed):
    turn = Prompted(f"Deploy with {SETTING}"), Replied(f"Deployed with {SETTING}")
    with earlier_rules():
        stored = read(*turn)
    if is_fixed:
        StoredSecrets(core.store, core.backups, core.clock).remove()
    assert [memory.id for memory in read(*turn)] == [memory.id for memory in stored]


def test_nor_does_it_come_back_once_forgotten(read, core):
    with earlier_rules():
        [stored] = read(prompt := Prompted(f"Deploy with {SETTING}"))
    core.forgetting.forget(stored.id)
    assert read(prompt) == []


def test_nor_is_one_that_is_no_longer_redacted_and_others_are_still_added(read):
    prompt = Prompted("For the login password: argon2id")
    with earlier_rules(lambda text: [(24, 32)] if "argon2id" in text else []):
        assert read(prompt)[0].content.endswith("[REDACTED]")
    assert len(read(prompt, Prompted("For the login password: bcrypt after all"))) == 2
