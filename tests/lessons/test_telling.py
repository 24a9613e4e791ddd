import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.lessons import fill_briefing
from tests.support.sessions import deliver
from tests.support.shortcuts import answer_hook
from totalrecall.lessons.asking import ASK
from totalrecall.lessons.cues import CueIndex, Situation, is_path
from totalrecall.store.lessons import Cues

TEXT = "Add a line to NEWS for whatever users can see."


@pytest.mark.parametrize(
    ("cue", "hit", "miss"),
    [
        ({"commands": ["gh pr create"]}, ("run", "git push && gh pr create -f"), ("run", "echo gh pr create")),
        ({"commands": ["pytest"]}, ("run", "cd api && uv run pytest -q"), ("run", "pytest-watch")),
        ({"commands": ["go test -tags=e2e"]}, ("run", "go test -v -tags=e2e ./..."), ("run", "go test ./...")),
        ({"files": ["shop/*.py"]}, ("read", "shop/cart.py"), ("read", "shop/cart.md")),
        ({"files": ["shop/cart.py"]}, ("run", "cat shop/cart.py"), ("edit", "shop/tax.py")),
        (
            {"errors": ["Could not locate `turbo`"]},
            ("fail", "make", "E: could not locate turbo."),
            ("fail", "make", "Could not"),
        ),
        (
            {"errors": ["no lockfile"]},
            ("run", "make | tail", "error: no lockfile"),
            ("run", "cat notes", "no lockfile"),
        ),
        ({"topics": ["release notes"]}, ("prompt", "Write notes for the releases"), ("prompt", "Write some notes")),
    ],
)
def test_a_lesson_is_told_on_its_cue_and_once(memory, session, cue, hit, miss):
    lesson = memory.save_lesson("preference", TEXT, **cue)
    fill_briefing(memory)
    assert TEXT not in session.start() + getattr(session, miss[0])(*miss[1:])
    assert f"- #{lesson.id} {TEXT}" in getattr(session, hit[0])(*hit[1:])
    assert TEXT not in getattr(session, hit[0])(*hit[1:])
    assert [one.told for one in memory.get_lessons() if one.id == lesson.id] == [1]


@pytest.mark.parametrize(
    ("cue", "path", "matches"),
    [
        ("*_test.go", "cli/a_test.go", True),
        ("*/api/*.py", "api/routes.py", True),
        ("src/**/*.ts", "src/a.ts", True),
        ("app/[id]/*", "app/[id]/page.tsx", True),
        ("docs", "docs/guide.md", True),
        ("docs", "docstrings.py", False),
        ("api/*.py", "rapi/routes.py", False),
    ],
)
def test_file_cues(cue, path, matches):
    assert is_path(path, cue) == matches


@given(st.text(max_size=30), st.text(max_size=60))
def test_any_text_can_be_a_cue_and_be_matched(cue, text):
    index = CueIndex([Cues(1, True, [cue], [cue], [cue], [cue])])
    assert set(index.cued_by(Situation(text, text, (text,), text))) <= {1}
    assert 1 in index.cued_by(Situation(paths=(cue,))) or set(cue) & set("*?")


def test_a_tool_other_than_the_shell_can_fail_with_a_cue(memory, session):
    memory.save_lesson("pitfall", TEXT, errors=["exceeds maximum allowed tokens"])
    error = "File content exceeds maximum allowed tokens"
    assert TEXT in session.tool("Read", {"file_path": "big.log"}, event="PostToolUseFailure", error=error)


def test_a_prompt_can_be_a_cue_by_its_meaning(model, core, memory, session):
    memory.save_lesson("fact", "Invoices are rounded per line, so totals can be a cent off.")
    core.indexer.embed_waiting(10)
    assert "rounded" not in session.prompt("Make the avatar upload faster")
    assert "rounded" in session.prompt("Why is the sum on this invoice wrong by a cent?")


def test_standing_knowledge_takes_cues_too(memory, session):
    rule = memory.store_knowledge("constraint", "Tags", "Sign each tag", commands=["git tag"])
    memory.update_memory(rule, errors=["tag is not signed"])
    assert "Sign each tag" in session.fail("make release", "error: tag is not signed")


def test_at_most_three_come_at_once_and_the_strongest_first(memory, session):
    ids = [memory.save_lesson("fact", f"Step {n} of a release is slow", commands=["make release"]).id for n in range(5)]
    for other in "ab":
        memory.save_lesson("fact", "Step 0 of a release is slow", content_session_id=other)
    memory.review_memory(ids[1], "confirm")
    memory.review_memory(ids[4], "wrong")
    lines = [line for line in session.run("make release").splitlines() if line.startswith("- #")]
    assert [int(line.split()[1][1:]) for line in lines] == [ids[1], ids[0], ids[3]]
    assert ("confirmed by the user" in lines[0], "3 sessions" in lines[1]) == (True, True)


def test_a_subagent_is_told_what_its_session_has_been(memory, session):
    memory.save_lesson("preference", TEXT, files=["NEWS"])
    assert TEXT in session.start()
    assert TEXT in session.send("SubagentStart", agent_id="a")
    assert TEXT in session.tool("Read", {"file_path": "NEWS"}, {}, agent_id="b")


def test_a_cue_that_fires_everywhere_stops_being_told(memory, new_session, clock):
    def is_told():
        session = new_session()
        session.prompt("Go on")
        return TEXT in session.run("git status")

    memory.save_lesson("preference", TEXT, commands=["git"])
    clock.advance(hours=1)
    assert [is_told() for _ in range(30)] == [True] * 8 + [False] * 22


def test_an_old_lesson_is_still_told_on_a_cue_that_is_rare(memory, new_session):
    memory.save_lesson("pitfall", TEXT, files=["packaging/*"])
    for _ in range(210):
        new_session().prompt("Go on")
    assert TEXT in new_session().edit("packaging/build.sh")


def test_many_lessons_take_no_room_from_the_users_rules(memory, new_session, monkeypatch):
    monkeypatch.setattr("totalrecall.recall.briefing._KNOWLEDGE_READ", 5)
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    fill_briefing(memory)
    told = new_session().start()
    assert ("Jobs go to SQS" in told, "save_lesson" in told, told.count("Shelf") < 12) == (True, True, True)


def test_the_person_is_shown_what_was_recalled_and_learned(core, memory, session, shop, tool):
    def line(event, **fields):
        payload = {"session_id": session.id, "cwd": str(shop)} | fields
        return json.loads(answer_hook(core, deliver(core, event, payload)) or "{}").get("systemMessage")

    recalled = memory.save_lesson("preference", TEXT, topics=["changelog"]).id
    assert line("UserPromptSubmit", prompt="Tidy the changelog") == f"Total Recall recalled #{recalled}: {TEXT}"
    tool("save_lesson", kind="fact", text="The cache is per user.")
    learned = max(lesson.id for lesson in memory.get_lessons())
    assert line("UserPromptSubmit", prompt="Thanks") == f"Total Recall learned #{learned}: The cache is per user."
    assert line("UserPromptSubmit", prompt="Go on") is None


def work(session, calls):
    return "".join(session.edit(f"shop/part{number}.py") for number in range(calls))


def test_it_is_asked_after_a_commit_and_not_again_at_once(session):
    assert session.prompt("Add refunds") + work(session, 4) == ""
    assert session.run("git commit -m Refunds") == ASK
    assert session.run("git push") + session.reply("Done.") == ""
    assert len(ASK) / 4 < 80


def test_it_is_asked_after_a_failure_that_was_got_past_and_after_a_long_stretch(new_session):
    troubled, steady = new_session(), new_session()
    for session in (troubled, steady):
        session.prompt("Add refunds")
        work(session, 15)
    assert troubled.fail("./deploy", "refused") + steady.run("./deploy") == ""
    assert troubled.run("./deploy --region eu") == ASK
    assert work(steady, 60) == ASK


@pytest.mark.parametrize("reason", ["setting", "script", "subagent", "saved"])
def test_when_it_is_not_asked(core, session, tool, monkeypatch, reason):
    session.prompt("Add refunds")
    work(session, 4)
    if reason == "setting":
        core.config.set("lessons.ask", False)
    elif reason == "script":
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    elif reason == "saved":
        tool("save_lesson", kind="fact", text=TEXT)
    agent = {"agent_id": "a"} if reason == "subagent" else {}
    assert session.tool("Bash", {"command": "git commit -m Refunds"}, {"stdout": ""}, **agent) == ""
