"""Secrets that only their surroundings, or an earlier removal, give away."""

import json
import uuid
from urllib.parse import quote

import pytest

from tests.support import cli, files_holding
from tests.support.sessions import Session
from totalrecall.core import Core

VALUE = "k7Vq!wp92-Lz"
PLAIN = "marmalade"  # a password that only its place gives away


@pytest.mark.parametrize(
    ("prompt", "value"),
    [
        (f"The admin password is {VALUE}", VALUE),
        (f"Log in with <private>{PLAIN}</private>", PLAIN),
        (f"Use <private>user admin and the code {VALUE}, please</private>", VALUE),
        (f"password: {PLAIN}", PLAIN),
    ],
)
def test_a_removed_value_goes_wherever_it_recurs_also_after_a_restart(home, shop, clock, prompt, value):
    with Core(home, clock=clock) as core:
        (first := Session.in_process(core, shop)).prompt(prompt)
    with Core(home, clock=clock) as core:
        session = Session.in_process(core, shop)
        session.id = first.id
        session.run(f"./login.sh admin '{value}'", f"signed in with {value}")
        session.run(f"client -p{value} && open 'http://localhost/?q={quote(value, safe='')}'")
        session.edit("login.sh", new=f"exec client {value}")
        session.tool("TodoWrite", {"todos": [{"content": f"Rotate {value}", "status": "pending"}]}, {})
        session.reply(f"I signed in as admin with {value}.")
        core.save.observation(str(shop), type="note", title="Login", content=f"Use {value}", session=session.id)
        assert "./login.sh admin '[REDACTED]'" in cli("how", "login", cwd=shop)
    assert files_holding(home.root, value) == files_holding(home.root, quote(value, safe="")) == []


@pytest.mark.parametrize(("path", "line"), [(".env", f"DB_LOGIN={VALUE}"), ("secrets/db.txt", VALUE)])
@pytest.mark.parametrize("number", [None, "     1→", "1\t", "1: ", "1 | "])
def test_a_value_that_was_read_from_a_file_of_secrets_goes_too(session, core, home, shop, path, line, number):
    result = {"file": {"content": f"{line}\n"}} if number is None else f"{number}{line}\n"
    session.prompt("Sign in to staging")
    session.tool("Read", {"file_path": str(shop / path)}, result)
    session.run(f"./login.sh admin '{VALUE}'")
    assert "./login.sh admin '[REDACTED]'" in cli("how", "login", cwd=shop)
    core.store.db.erase_log()
    assert files_holding(home.root, VALUE) == []


def test_it_also_leaves_what_was_recorded_before_it_was_recognised(session, core, home):
    session.prompt("Sign in to staging")
    session.run(f"./login.sh admin {VALUE}")
    session.prompt(f"Careful, {VALUE} is my password")
    core.store.db.erase_log()
    assert files_holding(home.root, VALUE) == []


def test_an_imported_session_is_treated_alike_and_is_not_doubled(core, shop, tmp_path, home):
    said = [
        ("user", f"Is {VALUE} a good one?"),
        ("user", f"The password is {VALUE}"),
        ("assistant", f"I used {VALUE}."),
    ]
    place = {"sessionId": str(uuid.uuid4()), "cwd": str(shop)}
    lines = [
        place | {"type": role, "timestamp": f"2026-03-14T09:0{n}:00Z", "message": {"role": role, "content": text}}
        for n, (role, text) in enumerate(said)
    ]
    for name in ("first.jsonl", "copy.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        report = core.history.read([tmp_path / name])
        assert report.events == (3 if name == "first.jsonl" else 0)
    core.store.db.erase_log()
    assert files_holding(home.root, VALUE) == []


def test_another_session_and_a_longer_word_are_left_alone(new_session, memory):
    first, second = new_session(), new_session()
    first.prompt("Log in with <private>mari</private>")
    first.reply("The marina page is fixed.")
    second.prompt("Ask mari about the marina page")
    found = {hit.content for hit in memory.hybrid_search("marina")}
    assert {"The marina page is fixed.", "Ask mari about the marina page"} <= found


@pytest.mark.parametrize("value", [VALUE, PLAIN])
@pytest.mark.parametrize(
    ("command", "output"),
    [
        *(("echo $DATABASE_PASSWORD", "§"), ('printf "%s" "${STRIPE_API_KEY}"', "§"), ("printenv AUTH_TOKEN", "§")),
        *(("op read op://prod/db/password", "§"), ("pass show work/db", "§"), ("gh auth token", "§")),
        ("aws secretsmanager get-secret-value --secret-id prod/db", '{\n "Name": "prod/db",\n "SecretString": "§"\n}'),
        ("aws ssm get-parameter --name /db --with-decryption", '{"Parameter": {"Value": "§"}}'),
        ("gcloud secrets versions access latest --secret=db", "§"),
        ("az keyvault secret show --name db --query value -o tsv", '"§"'),
        ("kubectl get secret db -o jsonpath='{.data.pw}' | base64 -d", "§"),
        ("vault kv get -field=value kv/db", "§"),
        ("security find-generic-password -s db -w", "§"),
        ("heroku config:get SESSION_SECRET", "§"),
        ("docker exec db printenv POSTGRES_PASSWORD", "§"),
        ("ssh prod 'cat /run/secrets/db'", "§"),
        ("cd app && cat secrets/db_password.txt && ./check.sh", "§"),
        ("echo '§' | vercel env add AUTH_SECRET production", "Added"),
        ("printf '%s' '§' | docker secret create db -", ""),
        ("gh secret set DEPLOY_KEY <<< '§'", ""),
        ("echo -n '§' > secrets/db_password.txt", ""),
        ("echo '§' | sudo tee /etc/app/admin-password", "§"),
        ("cat > .db_password <<EOF\n§\nEOF", ""),
    ],
)
def test_a_commands_job_gives_its_secret_away(session, home, command, output, value):
    session.run(command.replace("§", value), output.replace("§", value))
    session.reply(f"It is {value}.")
    assert files_holding(home.root, value) == []


def test_the_values_of_a_secret_file_are_not_stored_and_their_names_are(session, home, memory, shop):
    session.run(f"cat > .env <<EOF\nPORT=3000\nMAILER={VALUE}\nEOF")
    session.tool("Write", {"file_path": str(shop / "secrets/db_password.txt"), "content": PLAIN}, {"type": "create"})
    session.reply(f"I wrote {PLAIN} there.")
    assert files_holding(home.root, VALUE) == files_holding(home.root, PLAIN) == []
    assert "PORT=3000" in memory.hybrid_search("MAILER")[0].content


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("playwright__browser_type", {"element": "Password field", "ref": "e12", "text": "§"}),
        ("playwright__browser_type", {"text": "§", "ref": "e12", "element": "the password input"}),
        (
            "playwright__browser_fill_form",
            {"fields": [{"name": "Password", "type": "textbox", "ref": "e5", "value": "§"}]},
        ),
        ("puppeteer__puppeteer_fill", {"selector": "input[type=password]", "value": "§"}),
        ("browser__evaluate", {"code": "await page.getByLabel('Passwort').fill('§')"}),
    ],
)
@pytest.mark.parametrize("value", [VALUE, PLAIN])
def test_a_browser_tool_fills_a_password_field(session, home, memory, tool, given, value):
    session.tool(
        f"mcp__{tool}", json.loads(json.dumps(given, ensure_ascii=False).replace("§", value)), f"Typed {value}"
    )
    assert memory.get_recent_observations()
    assert files_holding(home.root, value) == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh secret list", "DEPLOY_KEY\t2026-03-14"),
        ("pytest tests/test_token.py", "collected-3-items"),
        ("echo $HOME", "/home/dev"),
        ("git log --oneline -1 -- secrets", "1a2b3c4"),
        ('echo "${API_KEY:+present}"', "present"),
        ("echo build-42 > version.txt", ""),
    ],
)
def test_a_command_that_only_mentions_secrets_keeps_its_words(session, memory, command, output):
    session.run(command, output)
    assert "REDACTED" not in memory.get_recent_observations()[0].content
