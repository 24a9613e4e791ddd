import contextlib
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.support import cli, cli_json, cli_process, eventually, git, make_repository
from totalrecall.cli import main
from totalrecall.model.records import Scope


def warnings_of(*arguments, cwd):
    with contextlib.chdir(cwd):
        done = CliRunner().invoke(main.cli, arguments, catch_exceptions=False)
    assert done.exit_code == 0
    return done.stderr


def test_save_search_show_and_brief(shop):
    cli("add-k", "decision", "Queue", "-", "--reason=No broker to run", "--alternatives=Kafka,RabbitMQ",
        "--files=cart.py", cwd=shop / "shop", input="\ufeffThe queue is SQS\r\n")  # fmt: skip
    [hit] = cli_json("search", "queue", cwd=shop)
    assert {"id", "kind", "type", "title", "content", "project", "session", "created_at"} <= set(hit)
    assert (hit["content"], hit["project"], hit["source"]) == ("The queue is SQS\n", "shop", "keyword")
    shown = cli("show", hit["id"])
    assert "Alternatives: Kafka, RabbitMQ" in shown
    assert "Files: shop/cart.py" in shown
    assert "The queue is SQS. Why: No broker to run" in cli("ctx", cwd=shop)
    assert cli_json("search", "queue") == []
    assert len(cli_json("search", "queue", "--all-projects")) == 1


def test_stored_text_cannot_drive_the_terminal(memory, shop):
    saved = memory.store_observation("note", "evil \x1b]0;title\x07\x1b[2J", "evil \x9b2J [bold]\r")
    for output in (cli_process("show", saved), cli("search", "evil", cwd=shop), cli("context", cwd=shop)):
        assert "evil" in output
        assert not set(output) & set("\x1b\x07\x9b\r")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add-knowledge", "opinion", "t", "c"], "constraint, decision, heuristic, rejected"),
        (["add-knowledge", "decision", "t" * 501, "c"], "500"),
        (["report", "--from", "01/02/2026"], "--from"),
        (["report", "-o", "/no/such/folder/report.md"], "No such file"),
        (["resume", "7"], "Session 7 was not found"),
        (["update", "7", "--title", "x"], "#7 was not found"),
        (["show", "7"], "#7 was not found"),
        (["search", "x" * 10_001], "10,000"),
    ],
)
def test_a_users_error_is_a_message(arguments, message):
    assert message in cli(*arguments, status=1)


def test_sessions_are_listed_by_their_titles(session, shop):
    session.prompt("Implement the following plan:\n\n# Partial refunds\n\nSplit the amount over the instalments.")
    session.edit("shop/refunds.py")
    listing = cli("sessions", cwd=shop)
    assert "Partial refunds" in listing
    assert "Implement" not in listing
    assert [listed["title"] for listed in cli_json("sessions", cwd=shop)] == ["Partial refunds"]


def test_a_save_says_when_its_project_name_is_new(shop):
    assert warnings_of("add-obs", "Port", "Staging is on 8443", cwd=shop) == ""
    assert warnings_of("add-obs", "Host", "Staging is eu-2", "--project=shop", cwd=shop) == ""
    assert "so this starts one" in warnings_of("add-obs", "Zone", "Staging is in Ireland", "--project=shpo", cwd=shop)


def test_only_a_folder_outside_any_repository_is_said_to_be_in_no_project(shop, tmp_path):
    (elsewhere := tmp_path / "downloads").mkdir()
    assert "This folder is in no project" in warnings_of("search", "queue", cwd=elsewhere)
    assert warnings_of("search", "queue", cwd=shop) == ""


@pytest.mark.posix
def test_status_works_in_a_folder_that_has_been_deleted(tmp_path):
    (gone := tmp_path / "gone").mkdir()
    with contextlib.chdir(gone):
        gone.rmdir()
        assert CliRunner().invoke(main.cli, ["status"], catch_exceptions=False).exit_code == 0


def test_status_says_that_this_folder_is_excluded(shop, tmp_path):
    cli("config", "set", "capture.exclude", shop)
    assert f"nothing is recorded in {shop / 'shop'}" in cli("status", cwd=shop / "shop")
    assert "Excluded" not in cli("status", cwd=tmp_path)


def test_a_search_of_a_file_for_nothing_gives_its_knowledge_and_then_the_latest(session, clock, shop, tool):
    cli("add-k", "constraint", "Cents", "Money is in integer cents", "--files=shop/cart.py", cwd=shop)
    for said in ("shop/cart.py rounds once.", "The labels are printed.", "shop/cart.py takes vouchers."):
        clock.advance(hours=1)
        session.prompt("Go on with the list")
        session.edit("shop/cart.py", new=said)
        session.reply(said)
    expected = ["> Money is in integer cents", "> shop/cart.py takes vouchers.", "> shop/cart.py rounds once."]
    for reply in (cli("search", "--file", "shop/cart.py", cwd=shop), tool("search", query="", file="shop/cart.py")):
        assert [line for line in reply.splitlines() if line.startswith(">")] == expected
    assert len(cli_json("search", "--file", "shop", "--type", "file-write", cwd=shop)) == 3
    assert "Give something to search for" in cli("search", cwd=shop, status=2)


@pytest.mark.parametrize("command", ["observations", "summaries", "sessions", "projects", "config list", "timeline 1"])
def test_a_listing_is_a_json_list(session, shop, command):
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    listing = cli_json(*command.split(), cwd=shop)
    assert isinstance(listing, list)
    assert listing


def test_settings_are_validated_and_a_saved_file_is_read(home):
    assert "from 0 to 65535" in cli("config", "set", "worker.port", "-1", status=1)
    assert "not a setting" in cli("config", "set", "worker.prot", "1", status=1)
    assert not home.config.exists()
    cli("config", "set", "Search.Limit", "5")
    assert cli_json("config", "get", "search.limit") == 5
    home.config.write_bytes(b'\xef\xbb\xbf{\r\n\r\n"LOG.LEVEL": "warn", "embeddings.enabled": "No"}\r\n')
    assert [cli("config", "get", key) for key in ("log.level", "embeddings.enabled")] == ["WARNING\n", "false\n"]
    home.config.write_text('{\n"a": }')
    assert "line 2" in cli("config", "set", "search.limit", "5", status=1)


def test_interactive_search_and_help(memory, shop):
    memory.store_observation("note", "Zeppelins", "They float")
    assert cli("search", "-i", cwd=shop, input="zeppelin\nfloat\n").count('"Zeppelins"\n> They float') == 2
    assert cli("help") == cli("-h")
    assert "--alternatives" in cli("help", "add-knowledge")


def test_the_shell_completes_commands(monkeypatch):
    assert "complete -o nosort" in cli("completion", "bash")
    for name, value in {
        "_TOTALRECALL_COMPLETE": "bash_complete",
        "COMP_WORDS": "totalrecall rep",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert cli_process() == "plain,report\n"


def test_a_search_beside_a_worker_does_not_load_the_model(model, worker, memory, shop):
    memory.store_observation("note", "Login", "The login token is refreshed early")
    eventually(lambda: worker.call("GET", "/api/status")["unembedded"] == 0)
    command = [sys.executable, "-X", "importtime", "-m", "totalrecall", "sem", "credentials renewal for authentication"]
    done = subprocess.run(command, cwd=shop, capture_output=True, text=True)
    assert "> The login token is refreshed early" in done.stdout
    assert "onnxruntime" not in done.stderr


def test_backfill_embeds_or_says_why_not(memory, home, model_folder):
    for number in range(3):
        memory.store_observation("note", f"Note {number}", "text")
    assert "could not be downloaded" in cli_process("emb", "backfill", status=1)
    home.models.rename(home.root / "failed")
    home.models.symlink_to(model_folder)
    assert cli("emb", "backfill", 2) == "Embedded 2; 1 waiting.\n"
    cli("emb", "backfill", "--all")
    assert cli_json("emb", "stats")["percentage"] == 100


def test_a_listing_gives_a_command_once_and_then_its_output(session, shop):
    session.run("make labels")
    session.fail("pytest -q", "AssertionError: 333 != 334")
    failed, passed = cli("observations", cwd=shop).splitlines()
    assert passed.endswith("): Passed: make labels")
    assert failed.endswith("): Failed: pytest -q | AssertionError: 333 != 334")


def test_a_search_for_a_type_that_nothing_has_names_the_types(memory, shop, tool):
    memory.store_knowledge("decision", "Queue", "Jobs go to SQS")
    advice = "No memory has the type 'decisions'. Types in use: decision."
    assert advice in cli("search", "queue", "--type", "decisions", cwd=shop)
    assert advice in tool("search", query="queue", type="decisions")
    assert "Try --all-projects" in cli("search", "zeppelin", "--type", "decision", cwd=shop)


def test_rules_to_review_are_listed_under_their_projects(new_session, shop, tmp_path):
    new_session().prompt("From now on, never use floats for money.")
    new_session().prompt("From now on, always log the carrier's reference.")
    new_session(make_repository(tmp_path / "blog", {"a.md": ""})).prompt("From now on, never hotlink images.")
    headings = [line for line in cli("review", "--all-projects").splitlines() if not line.startswith("- ")]
    assert headings == [
        "Noticed in shop:",
        "Noticed in blog:",
        "Settle each with: totalrecall review confirm|dismiss ID",
    ]
    assert cli("review", cwd=shop).count("Noticed:") == 1


def test_a_folder_that_only_shares_a_projects_name_points_to_it(memory, shop, tmp_path):
    memory.store_observation("note", "Zeppelins", "They float")
    other = make_repository(tmp_path / "laptop" / "shop", {"a.md": ""})

    for command in ("context", "sessions"):
        assert f"The project shop is in {shop}, not in this folder" in warnings_of(command, cwd=other)
        assert not warnings_of(command, cwd=shop)
    assert "No project is called 'shpo'" in warnings_of("context", "--project", "shpo", cwd=shop)


def test_resume_keeps_lines_whole_and_says_which_step_was_a_commit(session, memory, shop):
    session.prompt("Add partial refunds")
    session.run('git commit -am "Split refunds"', "[main 4be1c09] Split refunds")
    assert "commit: Split refunds" in cli("resume", cwd=shop)
    lines = [f"Carrier {number} " + "now gets its labels by post, " * 8 + "as agreed." for number in range(9)]
    memory.create_checkpoint(1, task="Labels", progress="\n".join(lines))
    assert "\n".join([f"Progress: {lines[0]}", "[5 lines left out]", *lines[6:]]) in cli("resume", 1)


def test_a_commit_is_shown_with_its_hash_and_a_pull_request_with_its_address(session, core):
    address = "https://code.example/acme/shop/pull/212"
    session.run('git commit -am "Split refunds"', "[main 4be1c09d] Split refunds")
    session.run('gh pr create --title "Partial refunds" --body "By instalment"', address)
    [commit], [request] = (core.store.memories.newest(Scope(type=name), 1) for name in ("commit", "pull-request"))
    assert "Hash: 4be1c09d" in cli("show", commit.id)
    assert f"Number: 212\nUrl: {address}" in cli("show", request.id)


def test_a_project_is_not_listed_under_a_worktree_that_is_gone(session, new_session, shop, tmp_path):
    session.prompt("Add partial refunds")
    git(shop, "worktree", "add", tmp_path / "tax")
    new_session(tmp_path / "tax").prompt("Round the tax down")
    git(shop, "worktree", "remove", tmp_path / "tax")
    assert [project["folder"] for project in cli_json("projects")] == [str(shop)]


def test_an_id_may_be_given_as_it_is_printed(memory):
    saved = memory.store_knowledge("decision", "Queue", "The queue is SQS")
    assert "The queue is SQS" in cli("show", f"#{saved}")
