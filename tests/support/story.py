"""One session that leaves a little of everything that Home shows."""

from tests.support.dashboard import HOSTILE

STEP = "Document the `refund` endpoint"
RULE = "From now on, never use floats for money."


def deliver_refunds(session):
    session.prompt(f"can you add partial refunds for instalment orders? {RULE}")
    session.tool("AskUserQuestion", {"questions": [{"question": "Who pays?"}]}, {"answers": {"Who pays?": "The shop"}})
    session.edit("billing/refunds.py", "return total", "return total // parts")
    session.run("git commit -am 'Split refunds over instalments'", "[main 4be1c09] Split refunds over instalments")
    session.run("gh pr create --title 'Partial refunds' --body 'Splits them.'", "https://example.com/a/shop/pull/212")
    session.reply(f"`refunds.py` splits **each amount**, because of {HOSTILE}.\n\n## Next steps\n- {STEP}")
    session.end()
