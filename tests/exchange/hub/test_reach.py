"""How far a forgetting goes on the hub, and whose words arrive there."""

import pytest

from tests.support import backups_holding, files_holding
from tests.support.machines import Machine, on_hub, settle
from tests.support.postgres import PASSWORD, sql
from tests.support.sessions import Session
from totalrecall.contexts.model import Fields
from totalrecall.model.records import Progress
from totalrecall.operations.contexts import Library
from totalrecall.operations.forgetting import Forget, ForgetMany
from totalrecall.operations.hub import Hub
from totalrecall.operations.sessions import SaveCheckpoint


@pytest.fixture
def teammate(url, server, tmp_path):
    """Makes a machine with another role on the same hub."""
    role, made = f"mate_{url[-8:]}", []

    def add(**options):
        sql(url, f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
        made.append(Machine(tmp_path / "mate", server.url(url.rpartition("/")[2], role), 0, **options))
        return made[-1]

    yield add
    for one in made:
        one.core.close()


def clear(one, **more):
    return ForgetMany(in_project=str(one.clone), confirm=True, **more).run(one.core)


def test_what_is_forgotten_while_unshared_stays_local(machine):
    laptop, desktop = machine(), machine()
    laptop.work("vouchers")
    laptop.decide("Jobs go to SQS")
    settle(laptop, desktop)
    before = desktop.state()
    Hub(laptop.core).unshare(str(laptop.clone))
    clear(laptop, everywhere=True)
    Hub(laptop.core).share(str(laptop.clone), knowledge_only=False)
    settle(laptop, desktop)
    assert (laptop.memories(), desktop.state()) == ([], before)


def test_clearing_is_local_unless_everywhere_and_the_preview_says_which(machine, url):
    laptop, desktop = machine(), machine()
    laptop.decide("Jobs go to SQS")
    settle(laptop, desktop)
    assert (
        "This is local: the hub keeps 1 entry" in ForgetMany(in_project=str(laptop.clone)).run(laptop.core).describe()
    )
    clear(laptop)
    settle(laptop, desktop)
    assert "SQS" in desktop.briefing()

    preview = ForgetMany(in_project=str(desktop.clone), everywhere=True).run(desktop.core)
    assert "1 entry also goes from the hub" in preview.describe()
    clear(desktop, everywhere=True)
    settle(desktop)
    assert "SQS" not in on_hub(url)


def test_another_roles_forgetting_only_retires_what_i_wrote(machine, teammate):
    author = machine()
    mate = teammate()
    mine = author.decide("Jobs go to SQS")
    mate.decide("Logs are kept for a month")
    settle(author, mate)
    clear(mate, everywhere=True)
    mate.sync()
    assert author.sync().retired == 1
    assert [(m.content, m.state) for m in author.memories()] == [("Jobs go to SQS", "superseded")]
    author.core.reviewing.judge(mine, "restore")
    settle(author, mate)
    assert ("SQS" in author.briefing(), mate.memories()) == (True, [])


@pytest.mark.parametrize("keep", [False, True])
def test_a_forgetting_reaches_the_other_machines_backups_unless_they_are_kept(machine, keep):
    laptop, desktop = machine(), machine()
    secret = laptop.decide("The buyer is Quillfeather")
    settle(laptop, desktop)
    desktop.core.back_up()
    Forget(id=secret, keep_backups=keep).run(laptop.core)
    settle(laptop, desktop)
    assert (desktop.memories(), bool(backups_holding(desktop.home, "Quillfeather"))) == ([], keep)


def test_a_forgotten_version_and_checkpoint_go_from_every_machine(machine, url):
    laptop, desktop = machine(), machine()
    contexts, clone = Library(laptop.core), str(laptop.clone)
    contexts.create(clone, Fields(name="billing", content="Bill Quillfeather"))
    contexts.update(clone, "billing", Fields(content="Bill the client"), "")
    SaveCheckpoint(session=laptop.work("vouchers").id, progress=Progress(task="Call Quillfeather")).run(laptop.core)
    settle(laptop, desktop)
    assert files_holding(desktop.home.root, "Quillfeather")
    ForgetMany(matching="Quillfeather", confirm=True).run(laptop.core)
    settle(laptop, desktop)
    assert "Quillfeather" not in on_hub(url)
    assert files_holding(laptop.home.root, "Quillfeather") == files_holding(desktop.home.root, "Quillfeather") == []


def test_a_team_gets_only_what_was_saved_or_confirmed_and_is_told_whose_it_is(machine, teammate, url):
    author = machine(knowledge_only=True)
    mate = teammate(knowledge_only=True)
    Session.in_process(author.core, author.clone).prompt("From now on, never deploy on Fridays.")
    author.decide("Jobs go to SQS")
    settle(author, mate)
    assert "Fridays" not in on_hub(url)
    assert "Jobs go to SQS (shared by owner, " in mate.briefing()

    [rule] = author.memories(type="constraint")
    author.core.reviewing.judge(rule.id, "confirm")
    settle(author, mate)
    assert "never deploy on Fridays. (shared by owner, " in mate.briefing()
    assert "the user" not in mate.briefing()
