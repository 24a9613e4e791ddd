"""A session is a list of tasks, and a discussion is remembered by how it ended."""

import pytest

from tests.support import cli, cli_json
from tests.support.sessions import Session, deliver
from tests.support.shortcuts import briefing_of
from totalrecall import InvalidInput, NotFound


@pytest.fixture
def tasks(memory, session):
    return lambda: memory.get_tasks(session.id)


def texts(quotes):
    return [quote.text for quote in quotes]


def work(session, prompt, path, reply):
    session.prompt(prompt)
    session.edit(path)
    session.reply(reply)


def commit(session, subject):
    session.run(f'git commit -am "{subject}"', f"[main 4be1c09] {subject}\n 1 file changed")


@pytest.fixture
def three_things(session):
    work(session, "Add a CSV export of invoices", "shop/export.py", "Invoices can be exported as CSV.")
    work(session, "yes", "shop/export.py", "The export has a header row now.")
    work(session, "The login redirect drops the query string", "shop/login.py", "The redirect keeps its query string.")
    work(session, "fix that too", "shop/logout.py", "Logging out keeps it as well.")
    session.prompt("run the tests")
    session.run("pytest", "9 passed")
    work(session, "Update the README", "README.md", "The README describes the new export.")


def test_a_session_that_did_three_things_shows_three(three_things, tasks, new_session):
    assert [(task.request.text, task.files) for task in tasks()] == [
        ("Add a CSV export of invoices", ["shop/export.py"]),
        ("The login redirect drops the query string", ["shop/login.py", "shop/logout.py"]),
        ("Update the README", ["README.md"]),
    ]
    briefing = new_session().start()
    assert (briefing.count("\nAsked: "), "Also: Add a CSV export" in briefing) == (2, True)


def test_every_adapter_lists_the_tasks(three_things, tasks, session, shop, api, tool):
    titles = [task.title for task in tasks()]
    assert [task["title"] for task in cli_json("tasks", session.id[:8], cwd=shop)] == titles
    assert [task["title"] for task in api.get("/api/tasks", query_string={"session": session.id}).json] == titles
    for page in (cli("tasks", cwd=shop), tool("get_tasks")):
        assert [title for title in titles if title not in page] == []


def test_a_session_that_is_unknown_or_ambiguous_is_named(memory, new_session):
    for key in ("night-run-1", "night-run-2"):
        (session := new_session()).id = key
        session.prompt("Add a CSV export")
    with pytest.raises(InvalidInput, match="night-run-1 or night-run-2"):
        memory.get_tasks("night")
    with pytest.raises(NotFound, match="totalrecall sessions"):
        memory.get_tasks("day")


def test_a_task_keeps_its_id_and_quotes_its_sources(three_things, tasks, core, session):
    before = tasks()
    session.edit("README.md")
    core.rebuilding.everything()
    assert [task.id for task in tasks()] == [task.id for task in before]
    for quote in (quote for task in before for quote in (task.request, *task.outcome)):
        assert quote.text in core.store.memories.require(quote.source).content


def test_a_commit_names_its_task_and_the_session(session, tasks, memory, new_session):
    work(session, "have a look at the review comments", "shop/tax.py", "Both comments are addressed.")
    session.prompt("commit")
    commit(session, "Round tax once for each invoice")
    [task] = tasks()
    assert (task.title, task.commits[0].name) == ("Round tax once for each invoice", "4be1c09")
    assert memory.get_recent_summaries()[0].title == task.title
    assert "Outcome: Both comments are addressed. (commit 4be1c09)" in new_session().start()


def test_a_request_that_names_nothing_is_titled_with_its_files_and_never_by_the_reply(session, tasks):
    work(session, "fix tests", "shop/tax.py", "The voucher tests expected the old tax rate.")
    assert tasks()[0].title == "fix tests (shop/tax.py)"


@pytest.fixture
def pdf_chosen(session):
    session.prompt("Add printable invoices")
    session.reply("There are two formats that would do. Shall I go with PDF?")
    work(session, "yes", "shop/invoice.py", "Invoices are rendered as PDF.")


def test_a_yes_makes_a_decision(pdf_chosen, tasks):
    assert texts(tasks()[0].decisions) == ["go with PDF"]


def test_a_second_thought_replaces_it(pdf_chosen, session, tasks, new_session, memory):
    work(session, "go with HTML after all", "shop/invoice.py", "Invoices are rendered as HTML.")
    [task] = tasks()
    assert texts(task.decisions) == ["go with HTML after all"]
    assert [(quote.text, quote.why) for quote in task.given_up] == [("go with PDF", "go with HTML after all")]
    drawn = memory.contexts.create_from_conversation("invoices", session=session.id).content
    for told in (new_session().start(), drawn):
        assert "Decided: go with HTML" in told
        assert [line for line in told.splitlines() if "PDF" in line and "Given up" not in line] == []


@pytest.mark.parametrize(
    ("question", "answer", "decided"),
    [
        ("Shall I go with webhooks?", "yes", ["go with webhooks"]),
        ("1. Commit now\n2. Review first\n\nWhich do you prefer?", "2", []),
        ("Shall I use polling or webhooks?", "yes", []),
        ("Shall I go with webhooks?", "yes, but not this week", []),
        ("Want me to commit this?", "yes", []),
    ],
)
def test_only_a_clear_choice_is_a_decision(session, tasks, question, answer, decided):
    session.prompt("Sync payments from the bank")
    session.reply(question)
    session.prompt(answer)
    assert texts(tasks()[0].decisions) == decided


def test_what_was_reverted_is_given_up_and_no_outcome(session, tasks):
    work(session, "Speed up the product page", "shop/page.py", "Prices are cached in Redis for a minute.")
    work(session, "no, revert that, stale prices are worse", "shop/page.py", "The page reads prices directly again.")
    [task] = tasks()
    assert texts(task.outcome) == ["The page reads prices directly again."]
    assert [(quote.text, quote.why) for quote in task.given_up] == [
        ("Prices are cached in Redis for a minute.", "no, revert that, stale prices are worse")
    ]


def test_undoing_one_file_gives_up_no_other_work(session, tasks):
    session.prompt("Move the job queue to SQS and fix the typo in the README")
    session.edit("shop/jobs.py")
    session.edit("README.md")
    session.reply("I moved the job queue to SQS.")
    work(session, "revert the typo fix", "README.md", "The README is as it was.")
    assert [quote for task in tasks() for quote in task.given_up] == []


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("Refunds work.\n\n## Not done yet\n- Email the customer", ["Email the customer"]),
        ("Refunds work. Let me know if you want more tests. Would you like me to document them?", []),
        ("Refunds work.\n\n## Remaining callers\n- shop/admin.py is unaffected", []),
    ],
)
def test_open_work_is_what_was_left_and_no_offer(session, tasks, reply, left):
    work(session, "Add partial refunds", "shop/refunds.py", reply)
    assert texts(tasks()[0].open_work) == left


def test_a_proposal_is_no_outcome_and_its_steps_close_when_work_goes_on(session, tasks):
    steps = "Next steps:\n- Drop the coupons table"
    work(
        session, "Clear out the old schema", "notes.md", f"Coupons and gifts would go.\n\n{steps}\n\nShall I go ahead?"
    )
    assert texts(tasks()[0].open_work) == ["Drop the coupons table"]
    work(session, "yes", "shop/schema.py", "Only gifts remain of the old schema.")
    assert [(texts(task.outcome), task.open_work) for task in tasks()] == [
        (["Only gifts remain of the old schema."], [])
    ]


def test_later_work_closes_only_what_it_did(session, tasks, new_session):
    left = "Next steps:\n- Email the customer a receipt\n- Refund gift vouchers\n- Archive old ledgers"
    work(session, "Add partial refunds", "shop/refunds.py", f"Refunds work.\n\n{left}")
    work(session, "Now email the customer a receipt", "shop/mail.py", "Customers get a receipt by email.")
    commit(session, "Email the customer a receipt")
    later = new_session()
    work(later, "go on", "shop/vouchers.py", "Done.")
    commit(later, "Refund gift vouchers")
    assert [quote.text for task in tasks() for quote in task.open_work] == ["Archive old ledgers"]


def test_an_unticked_to_do_is_open_until_it_is_ticked(session, tasks):
    def todos(*states):
        names = ("Split the refund", "Email the customer")
        session.tool(
            "TodoWrite", {"todos": [{"content": n, "status": s} for n, s in zip(names, states, strict=True)]}, {}
        )

    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    todos("completed", "pending")
    assert texts(tasks()[0].open_work) == ["Email the customer"]
    todos("completed", "completed")
    assert tasks()[0].open_work == []


@pytest.mark.parametrize(
    "reply",
    [
        "Two faults are fixed: 1. The tax is rounded once. 2. Refunds keep their sign.",
        f"Fixed {'the long fault, ' * 25}at last.",
    ],
)
def test_quotations_are_whole(session, tasks, reply):
    work(session, "Mend the invoice faults", "shop/invoice.py", reply)
    assert texts(tasks()[0].outcome) == [reply]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (
            "The export now starts with this header:\n```\nid,total\n```\nOld files still load.",
            "The export now starts with this header: ... Old files still load.",
        ),
        (
            "Invoices export as CSV.\n\nUsage:\n\n```\nshop export\n```\nOld files still load.",
            "Invoices export as CSV. Old files still load.",
        ),
    ],
)
def test_words_that_led_into_code_do_not_lead_into_what_follows_it(session, tasks, reply, outcome):
    work(session, "Add a CSV export of invoices", "shop/export.py", reply)
    assert texts(tasks()[0].outcome) == [outcome]


def test_a_long_session_is_told_from_its_start(session, core, memory):
    work(session, "Add a CSV export of invoices", "shop/export.py", "Invoices can be exported as CSV.")
    session.prompt("Translate every template into Polish")
    spooling = Session(lambda event, payload: deliver(core, event, payload) and "", session.folder)
    spooling.id = session.id
    for number in range(420):
        spooling.edit(f"templates/{number}.html")
    core.spool.drain(60)
    [summary] = memory.get_recent_summaries()
    assert ("exported as CSV" in summary.completed, len(summary.files_modified)) == (True, 421)


def test_scripted_runs_never_displace_a_persons_work(session, new_session, core):
    work(session, "Add partial refunds", "shop/refunds.py", "Refunds are split over instalments.")
    for number in range(31):
        (run := new_session()).start()
        core.store.sessions.mark_scripted(core.store.sessions.with_key(run.id).id)
        work(run, f"Bump package {number}. From now on, never pin versions.", "lock.txt", "The package is bumped.")
    briefing = new_session().start()
    assert ("Asked: Add partial refunds" in briefing, briefing.count("run by a script")) == (True, 1)
    assert "constraint" not in briefing


def test_resume_and_tasks_pass_over_a_script_once_a_person_has_worked(new_session, core, clock, tool):
    def bump():
        (run := new_session()).start()
        core.store.sessions.mark_scripted(core.store.sessions.with_key(run.id).id)
        work(run, "Bump the packages", "lock.txt", "The packages are bumped.")

    bump()
    assert all("Bump the packages" in tool(name) for name in ("resume_session", "get_tasks"))
    work(person := new_session(), "Add partial refunds", "shop/refunds.py", "Refunds are split over instalments.")
    person.end()
    clock.advance(hours=1)
    bump()
    clock.advance(hours=1)
    assert all("Add partial refunds" in tool(name) for name in ("resume_session", "get_tasks"))


def test_what_a_script_finished_is_not_where_a_person_left_off(session, new_session, core, clock, shop):
    def script():
        clock.advance(hours=1)
        (run := new_session()).start()
        core.store.sessions.mark_scripted(core.store.sessions.with_key(run.id).id)
        return run

    def told():
        texts = (briefing_of(core, str(shop)).partition("## Earlier")[0], cli("resume", cwd=shop))
        return [[part in text for part in ("gift vouchers", "old ledgers", "Still failing")] for text in texts]

    left = "Next steps:\n- Refund gift vouchers\n- Archive old ledgers"
    work(session, "Add partial refunds", "shop/refunds.py", f"Refunds are split over instalments.\n\n{left}")
    session.fail("pytest", "AssertionError: 333 != 334")
    work(nightly := script(), "Bump the packages", "lock.txt", "The packages are bumped.")
    nightly.fail("pytest", "AssertionError: 333 != 334")
    assert told() == [[True, True, True]] * 2
    work(helper := script(), "Refund gift vouchers", "shop/vouchers.py", "Gift vouchers are refunded.")
    helper.run("pytest", "4 passed")
    commit(helper, "Refund gift vouchers")
    helper.end()
    assert told() == [[False, True, False]] * 2


def test_someone_who_only_runs_scripts_is_still_briefed(session, new_session, core):
    session.start()
    core.store.sessions.mark_scripted(core.store.sessions.with_key(session.id).id)
    work(session, "Add partial refunds", "shop/refunds.py", "Refunds are split over instalments.")
    assert "run by a script)\nAsked: Add partial refunds" in new_session().start()


def test_a_timeline_stays_in_its_session_and_has_the_reply(session, new_session, memory, tasks, shop):
    session.prompt("Add partial refunds")
    new_session().edit("shop/other.py")
    session.edit("shop/refunds.py")
    session.reply("Refunds are split over instalments.")
    anchor = tasks()[0].request.source
    assert [entry.type for entry in memory.get_timeline(anchor)] == ["prompt", "file-write", "assistant"]
    assert f"{tasks()[0].started_at:%Y-%m-%d %H:%M}" in cli("timeline", anchor, cwd=shop)


def test_tasks_come_with_an_export(three_things, tasks, session, tmp_path, monkeypatch):
    cli("export", "-o", tmp_path / "all.jsonl")
    monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(tmp_path / "elsewhere"))
    cli("import", tmp_path / "all.jsonl")
    assert [task["title"] for task in cli_json("tasks", session.id)] == [task.title for task in tasks()]


@pytest.mark.parametrize(
    ("request_", "path", "count"),
    [
        ("Actually, let's switch the database from SQLite to Postgres.", "shop/db.py", 2),
        ("Send receipts by SMS instead of email", "shop/receipts.py", 2),
        ("Actually, make the password field wider and mask its characters", "shop/login.py", 1),
        ("Actually, undo that", "shop/routes.py", 1),
    ],
)
def test_other_work_after_a_commit_is_a_task_however_it_is_worded(session, tasks, request_, path, count):
    work(session, "Add a login form", "shop/login.py", "There is a login form.")
    commit(session, "Add a login form")
    work(session, request_, path, "That is changed.")
    assert len(tasks()) == count


@pytest.mark.parametrize(("passed", "is_cleared"), [("pytest -q", True), ("pytest -q tests/test_tax.py", False)])
def test_a_later_sessions_wider_pass_clears_a_failure(session, tasks, new_session, memory, passed, is_cleared):
    work(session, "Print invoices as PDF", "shop/pdf.py", "Invoices print as PDF.")
    session.fail("pytest -q tests/test_pdf.py", "FAILED tests/test_pdf.py::test_font - KeyError: 'font'\n1 failed")
    (later := new_session()).prompt("Run the tests")
    later.run(passed, "9 passed")
    assert [not task.failing for task in tasks()] == [is_cleared]
    assert ("Still failing" in cli("resume", session.id, cwd=session.folder)) != is_cleared


def test_resuming_gives_the_next_steps_as_the_user_edited_them(session, memory, core):
    work(session, "Add partial refunds", "shop/refunds.py", "Refunds work.\n\nNext steps:\n- Email a receipt")
    memory.update_memory(core.store.memories.summary_of(1).id, next_steps="Ask finance about rounding")
    resumed = cli("resume", session.id, cwd=session.folder)
    assert ("Ask finance" in resumed, "Email a receipt" in resumed) == (True, False)
