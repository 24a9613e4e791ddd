import re


def test_no_reply_is_too_long(tool, memory):
    for number in range(120):
        memory.store_knowledge("decision", f"{number} " + "😀 title " * 55, "😀 wordy " * 900)
    replies = [
        tool("search", query="wordy", limit=100),
        tool("get_observations", ids=list(range(1, 101))),
        tool("timeline", anchor=60, depth_before=50, depth_after=50),
        tool("get_context"),
        tool("generate_report"),
    ]
    assert max(len(reply.encode("utf-16-le")) // 2 for reply in replies) < 8000
    assert not any("[... shortened ...]" in reply for reply in replies)
    assert "more did not fit" in replies[0]
    assert "<- here" in replies[2]


def test_a_long_entry_can_be_read_to_its_end(tool, memory):
    content = " ".join(f"w{number}😀" for number in range(6000))
    arguments = {"ids": [memory.store_observation("note", "Long", content)]}
    read = ""
    while more := re.search(r"\n\nFor the rest.*offset=(\d+)\.$", reply := tool("get_observations", **arguments)):
        read += reply[: more.start()]
        arguments["offset"] = int(more[1])
    assert content in read + reply


def test_update_forget_and_unknown_ids(tool):
    tool("save_memory", title="Port", content="Staging is on 8080")
    tool("update_memory", id=1, content="Staging is on 8443")
    opened = tool("get_observations", ids=[1, 5])
    assert "Staging is on 8443" in opened
    assert "Not found: #5" in opened
    assert tool("forget_memory", id=1) == "Forgot #1."
    assert tool("search", query="staging").startswith("Nothing found in shop")


def test_resume_gives_the_session_before_the_one_that_asks(tool, session, new_session):
    session.prompt("Add partial refunds")
    session.edit("shop/refunds.py")
    session.end()
    asking = new_session()
    asking.prompt("Resume the earlier effort")
    asking.run("make")
    assert "Task: Add partial refunds" in tool("resume_session")
    assert "Task: Resume" in tool("resume_session", session_id=2)


def test_a_wrong_project_name_lists_the_right_ones(tool):
    tool("save_memory", title="Port", content="8443")
    assert "Projects with memories: shop." in tool("search", query="port", project="my-shop")


def test_a_save_or_an_edit_that_was_redacted_says_so(tool):
    secret = "PAY_TOKEN=made-up-55aa66bb"
    assert "looked like a secret" in tool("store_knowledge", knowledge_type="decision", title="Pay", content=secret)
    assert "looked like a secret" in tool("update_memory", id=1, title=secret)
    assert "secret" not in tool("update_memory", id=1, title="Payments")
