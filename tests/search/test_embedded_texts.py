from totalrecall.model.kinds import Message, Observation
from totalrecall.model.records import Draft
from totalrecall.search.passages import passages_of, texts_to_embed


def draft(details, type_, title, content):
    return Draft(details=details, type=type_, title=title, content=content, project_id=1, origin="tool")


def test_markdown_is_quoted_but_not_embedded():
    message = draft(Message(), "assistant", "", "## Rates\n**Tax** is in `rates.py`\n\n| land |\n|------|\n| 7% |")
    assert texts_to_embed(message)[0].split() == ["Rates", "Tax", "is", "in", "`rates.py`", "land", "7%"]
    assert passages_of(message)[0].text == message.content


def test_a_delegation_is_embedded_by_its_task():
    report = "Asked: Find the rates\n\n" + "\n\n".join(["The parcel module reads them at the start. " * 10] * 3)
    delegation = draft(Observation(), "delegation", "Delegated: Survey taxes", report)
    [text] = texts_to_embed(delegation).values()
    assert len(passages_of(delegation)) > 1
    assert text.startswith("Delegated: Survey taxes\nAsked: Find the rates")
