import pytest

from tests.support import cli, cli_json
from totalrecall.model.records import SECRETS_REMOVED

pytestmark = pytest.mark.parametrize(
    ("text", "is_secret"), [("Use PAY_TOKEN=made-up-55aa66bb", True), ("For the login password: argon2id", False)]
)


def test_the_sdk_says_so(memory, text, is_secret):
    results = [
        note := memory.store_observation("note", "Title", text),
        memory.store_observation("note", "Title", text),
        memory.store_knowledge("decision", "Title", "Content", reason=text),
        memory.store_summary(learned=text),
        memory.store_prompt("s", 1, text),
        memory.update_memory(note, title=text),
    ]
    assert {result.secrets_removed for result in results} == {is_secret}


def test_the_command_line_says_so(text, is_secret):
    note = cli_json("add-observation", "Title", text)
    said = [cli("add-knowledge", "decision", "Title", text), cli("update", note["id"], "--title", text)]
    assert {note["secrets_removed"], *(SECRETS_REMOVED in lines for lines in said)} == {is_secret}


def test_the_routes_say_so(api, text, is_secret):
    note = api.post("/api/memory/save", json={"project": "shop", "title": "Title", "content": text}).json
    edited = api.patch(f"/api/memories/{note['id']}", json={"title": text}).json
    assert {note["secrets_removed"], edited["secrets_removed"]} == {is_secret}
