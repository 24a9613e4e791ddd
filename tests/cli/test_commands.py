import pytest

from tests.support import cli, cli_json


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
    for output in (cli("show", saved), cli("search", "evil", cwd=shop), cli("context", cwd=shop)):
        assert "evil" in output
        assert not set(output) & set("\x1b\x07\x9b\r")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add-knowledge", "opinion", "t", "c"], "constraint, decision, heuristic, rejected"),
        (["add-knowledge", "decision", "t" * 501, "c"], "500"),
        (["show", "7"], "#7 was not found"),
        (["search", "x" * 10_001], "10000"),
    ],
)
def test_a_users_error_is_a_message(arguments, message):
    assert message in cli(*arguments, status=1)
