"""An earlier release is played by today's code, with the rules for names switched off."""

from contextlib import contextmanager

import pytest

from tests.support import backups_holding, files_holding
from tests.support.made_up_secrets import random_values
from totalrecall.memory import redaction
from totalrecall.operations.doctor import examine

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


def test_what_is_stored_after_a_clean_check_is_still_looked_at(memory, home):
    memory.store_observation("note", "Billing", "The queue is SQS")
    assert secrets_check(home, fix=False).outcome == "ok"
    with earlier_rules():
        memory.store_observation("note", "Deploy", SETTING)
    assert secrets_check(home, fix=False).outcome == "failed"
