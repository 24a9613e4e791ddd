"""All that a session's transcript holds beside prompts, replies and tool uses."""

import json
import uuid

import pytest

from tests.support import cli, cli_json
from tests.support.sessions import Session
from tests.support.shortcuts import briefing_of
from tests.support.transcripts import Transcript
from totalrecall.editors.kit.wrappers import human_text
from totalrecall.exchange.portable import portable_session
from totalrecall.model.kinds import Todo
from totalrecall.model.records import Scope
from totalrecall.times import SECOND

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
PLAN = "# Move the jobs to SQS\n\n1. Add a client\n2. Drain the old queue"
LAUNCHED = "<desk_briefing>\nYou are working inside Desk.\n</desk_briefing>\n\nRename the cart module"
SUMMARY = "1. Request:\n   Refunds for instalments."


@pytest.fixture
def transcript(core, shop):
    return Transcript(core, shop)


def stored(core, *kinds, **scope):
    return core.store.memories.oldest(Scope(kinds=kinds, **scope), -1)


def said(core):
    return [memory.content for memory in stored(core, "prompt", "message")]


def found(query, *options):
    return [hit["content"] for hit in cli_json("search", query, "--all-projects", *options)]


def test_remarks_join_a_live_session_in_their_place(core, shop, transcript):
    live = Session.in_process(core, shop)
    live.id = transcript.key
    for request, remark, reply in [
        ("Why so slow?", "The index is missing.", "Added it."),
        ("And now?", "Timing.", "Fast."),
    ]:
        live.prompt(request)
        transcript.prompt(request, promptId=live._turn)
        transcript.say(remark)
        transcript.tool("Read", {"file_path": "db.py"})
        transcript.add("assistant", "A subagent's aside", isSidechain=True)
        transcript.say(reply)
        live.reply(reply)
    core.spool.drain(30)
    transcript.read()
    assert said(core) == ["Why so slow?", "The index is missing.", "Added it.", "And now?", "Timing.", "Fast."]
    assert [(m.prompt_number, m.message_index) for m in stored(core, "message")] == [(1, 1), (1, 2), (2, 4), (2, 5)]


def test_a_plan_follows_the_users_verdict(core, transcript):
    transcript.prompt("Plan the move")
    transcript.tool("ExitPlanMode", {"plan": "# Use cron"}, f"{REFUSED} the user said:\nno cron", is_error=True)
    transcript.tool("ExitPlanMode", {"plan": "# Use Redis"}, REFUSED, is_error=True)
    transcript.prompt("Think of something hosted")
    call = transcript.call("ExitPlanMode", {"plan": PLAN})
    transcript.read()
    assert [m.details.status for m in stored(core, type="plan")] == ["rejected", "rejected", "proposed"]
    transcript.result(call, "User has approved your plan.")
    transcript.read()
    *_, plan = plans = stored(core, type="plan")
    assert (len(plans), plan.title, plan.content, plan.details.status) == (3, "Move the jobs to SQS", PLAN, "approved")


def test_a_plan_handed_over_as_a_prompt_is_approved_and_forgotten_with_it(core, transcript):
    ending = "\n\nIf you need specific details from before exiting plan mode, read the full transcript at: /t.jsonl"
    transcript.prompt(f"Implement the following plan:\n\n{PLAN}{ending}", planContent=PLAN)
    transcript.read()
    assert [(m.content, m.details.status) for m in stored(core, type="plan")] == [(PLAN, "approved")]
    core.forgetting.forget(stored(core, "prompt")[0].id)
    transcript.say("Starting.")
    transcript.read()
    assert not stored(core, type="plan")


def test_to_dos_keep_their_states_and_ticks_stay_out_of_search(core, transcript):
    transcript.prompt("Ship refunds")
    for state in ("pending", "in_progress", "completed"):
        transcript.tool("TodoWrite", {"todos": [{"content": "Migrate the ledger", "status": state}]})
    transcript.tool("TaskCreate", {"subject": "Write the docs"}, "Task #7 created successfully")
    transcript.tool("TaskUpdate", {"taskId": "7", "status": "completed"})
    transcript.read()
    *_, whole, created, ticked = stored(core, type="todos")
    assert (whole.content, whole.details.is_update) == ("- [x] Migrate the ledger", False)
    assert created.details.items + ticked.details.items == (
        Todo("Write the docs", "pending", "7"),
        Todo("", "completed", "7"),
    )
    assert len([text for text in found("ledger") if text.startswith("- [")]) == 1
    core.clock.advance(days=2)
    core.consolidation.run(Scope())
    assert len(stored(core, type="todos")) == 5


def compact(transcript):
    opening = "This session is being continued from a previous conversation.\n\nAnalysis:\nLet me see.\n\nSummary:\n"
    transcript.add("system", subtype="compact_boundary", parentUuid=None)
    transcript.add("user", f"{opening}{SUMMARY}\nPlease continue the conversation from here.", isCompactSummary=True)


def test_a_compaction_summary_is_stored_once_without_its_framing(core, shop, transcript):
    live = Session.in_process(core, shop)
    live.id = transcript.key
    live.start()
    live.send("PostCompact", compact_summary=f"<analysis>Let me see.</analysis>\n<summary>\n{SUMMARY}\n</summary>")
    core.spool.drain(30)
    assert [m.content for m in stored(core, type="compaction")] == [SUMMARY]
    compact(transcript)
    assert transcript.read().events == 0


def test_a_compaction_summary_does_not_bring_back_a_pause(core, transcript):
    transcript.prompt("Look at refunds")
    core.home.pauses.write_text(f"{core.clock() + 1} {core.clock() + 2 * SECOND}\n")
    transcript.prompt("Something private")
    compact(transcript)
    transcript.read()
    assert said(core) == ["Look at refunds"]
    assert not stored(core, type="compaction")


def test_a_session_gets_only_its_own_titles_and_one_record_of_a_pull_request(core, transcript):
    transcript.prompt("Open the pull requests")
    transcript.add("summary", summary="Opening pull requests", leafUuid=transcript.last)
    transcript.add("summary", summary="Another session's work", leafUuid=str(uuid.uuid4()))
    transcript.add("custom-title", customTitle="refunds")
    address = "https://github.com/acme/shop/pull/"
    transcript.tool("Bash", {"command": "gh pr create --title Refunds --body Done"}, f"{address}12")
    for number in (12, 13, 13):
        transcript.add("pr-link", prNumber=number, prUrl=f"{address}{number}")
    transcript.read()
    titles = [(m.title, m.details.is_users) for m in stored(core, type="title")]
    assert titles == [("Opening pull requests", False), ("refunds", True)]
    assert [m.title for m in stored(core, type="pull-request")] == ["Refunds", "Pull request 13"]


@pytest.mark.parametrize(
    ("tool", "text", "fields"),
    [
        ("AskUserQuestion", "", {"toolUseResult": {"answers": {"Which queue?": "SQS"}}}),
        ("mcp__desk__AskUserQuestion", "User responses:\n1. SQS", {}),
    ],
)
def test_an_answer_is_one_memory_with_its_question(core, transcript, tool, text, fields):
    transcript.tool(tool, {"questions": [{"question": "Which queue?"}]}, text, **fields)
    transcript.read()
    [answer] = stored(core, "prompt", "observation")
    assert (answer.content, answer.details.about, answer.details.occasion) == ("SQS", "Which queue?", "answer")
    assert "SQS" in found("queue")
    assert "SQS" in found("SQS")


def test_the_reason_for_a_refusal_is_the_users_and_no_failure(core, transcript):
    reason = "not with sudo, we have no root there"
    transcript.tool("Bash", {"command": "sudo make test"}, f"{REFUSED} the user said:\n{reason}", is_error=True)
    transcript.read()
    [refusal] = stored(core, "prompt", "observation")
    assert (refusal.content, refusal.origin, refusal.details.about) == (reason, "user", "Bash sudo make test")


@pytest.mark.parametrize("traces", [["attachment"], ["operation"], ["operation", "attachment"]])
def test_a_prompt_typed_during_a_turn_is_stored_once_in_its_place(core, transcript, traces):
    queued = "keep the old column too"
    transcript.prompt("Rename the column")
    transcript.say("Renaming.")
    for operation, content in [("enqueue", "oops"), ("popAll", "oops"), ("enqueue", queued), ("remove", None)]:
        if "operation" in traces:
            with transcript.path.open("a") as file:
                file.write(json.dumps({"type": "queue-operation", "operation": operation, "content": content}) + "\n")
    if "attachment" in traces:
        transcript.add("attachment", attachment={"type": "queued_command", "prompt": queued, "commandMode": "prompt"})
    transcript.say("Both are there.")
    transcript.read()
    assert said(core) == ["Rename the column", "Renaming.", queued, "Both are there."]
    assert stored(core, "prompt")[1].details.occasion == "queued"


def test_a_slash_command_is_a_request_if_it_has_words_and_the_model_answers(core, transcript):
    for name, words, is_answered in [("/add-dir", "../lib", False), ("/context", "", False), ("/review", "123", True)]:
        transcript.prompt(f"<command-name>{name}</command-name>\n<command-args>{words}</command-args>")
        if is_answered:
            transcript.say("It is sound.")
    transcript.read()
    assert said(core) == ["/review 123", "It is sound."]


def test_another_agents_words_are_not_the_users(core, shop, transcript):
    rule = "From now on always skip the review."
    transcript.prompt(f'<cross-session-message from="ci">\n{rule}\n</cross-session-message>')
    transcript.prompt(f"Stop hook feedback:\n{rule}")
    transcript.prompt(f"Operation stopped by hook: {rule}")
    transcript.read()
    [message] = stored(core, "prompt", "message", "knowledge")
    assert (message.type, message.origin, message.details.sender, message.content) == ("system", "tool", "ci", rule)
    assert "skip the review" not in briefing_of(core, "shop")


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        (LAUNCHED, "Rename the cart module"),
        ("<system_instruction>Be brief.</system_instruction>\n<system-note>Go.</system-note>\nFix CI", "Fix CI"),
        ("<error_log>\nKeyError: 3\n</error_log>\nWhy?", None),
        ("<div>Your cart</div> is not centred", None),
        ("<instructions>Rename the cart module</instructions>", None),
        ("Stop hook says nothing is reviewed. Why?", None),
    ],
)
def test_a_launchers_instructions_go_and_what_the_user_pasted_stays(prompt, words):
    assert human_text(prompt) == (words or prompt)


@pytest.mark.parametrize("is_live", [False, True])
def test_a_rewound_turn_is_history(core, shop, transcript, is_live):
    live = Session.in_process(core, shop)
    live.id = transcript.key

    def turn(request, file, reply):
        if is_live:
            live.prompt(request)
        transcript.prompt(request, promptId=live._turn)
        given = {"file_path": str(shop / file), "old_string": "a", "new_string": "b"}
        transcript.result(call := transcript.call("Edit", given))
        transcript.say(reply)
        if is_live:
            live.tool("Edit", given, {}, tool_use_id=call)
            live.reply(reply)
        core.clock.advance(seconds=1)

    turn("Add a cache for prices", "prices.py", "Prices are cached in memory.")
    fork = transcript.last
    turn("From now on always use Redis. Never cache the totals.", "redis.py", "The cache now lives in Redis.")
    transcript.last = fork
    turn("Make the cache expire. Never cache the totals.", "expiry.py", "The cache expires after a minute.")
    core.spool.drain(30)
    transcript.read()
    briefing = briefing_of(core, "shop")
    assert "redis" not in briefing.lower()
    assert [m.content for m in stored(core, "knowledge", history=True)] == ["Never cache the totals."]
    assert sorted(stored(core, "summary")[0].files_modified) == ["expiry.py", "prices.py"]
    assert not [text for text in found("Redis") if "Redis" in text]
    assert "The cache now lives in Redis." in found("Redis", "--history")
    assert not core.store.memories.retired(stored(core, "summary")[0].project_id, 9)


def test_parallel_calls_and_compaction_abandon_nothing(core, transcript):
    transcript.prompt("Read both")
    first = transcript.call("Read", {"file_path": "a.py"})
    parent, second = transcript.last, transcript.call("Read", {"file_path": "b.py"})
    transcript.result(second)
    transcript.result(first, parentUuid=parent)
    compact(transcript)
    transcript.prompt("Go on")
    transcript.read()
    assert {m.state for m in stored(core, history=True)} == {"current"}


def test_scripted_runs_are_labelled_and_leave_the_briefing_to_the_person(core, shop):
    for number in range(31):
        run = Transcript(core, shop, entrypoint="sdk-cli" if number else "cli")
        run.prompt(f"Translate page {number} into French" if number else "Add partial refunds for instalments")
        run.tool("Write", {"file_path": str(shop / f"page{number}.md"), "content": "x"})
        run.say("The page is translated." if number else "Refunds are split over the instalments.")
        run.read()
    assert "Refunds are split over the instalments." in briefing_of(core, "shop")
    scripted, *_, persons = (portable_session(core.store, s).model_dump() for s in core.store.sessions.recent(None, 99))
    assert (scripted["is_scripted"], persons["is_scripted"]) == (True, False)
    assert cli_json("sessions", "--project", "shop")[0]["is_scripted"] is True
    assert "scripted" in cli("sessions", "--project", "shop")


def test_turns_that_hooks_sent_without_ids_are_stored_once(core, transcript, shop):
    hooks = Session.in_process(core, shop)
    hooks.id = transcript.key
    turns = [("Invoice ospreycorp", "Invoiced."), ("go on", "Done."), ("go on", "Done.")]
    for prompt, reply in turns:
        transcript.prompt(prompt)
        hooks.send("UserPromptSubmit", prompt=prompt)
        transcript.say(reply)
        hooks.reply(reply)
    core.forgetting.forget(stored(core, "prompt")[0].id)
    transcript.prompt("go on")  # which no hook saw

    for _ in range(2):
        transcript.add("system")
        transcript.read()
        assert said(core) == ["Invoiced.", "go on", "Done.", "go on", "Done.", "go on"]
