from hypothesis import given
from hypothesis import strategies as st

from totalrecall.language.passages import LONGEST, cut

PIECES = [
    "# Title\n",
    "- an item\n",
    "| a | b |\n|---|---|\n",
    "```\n",
    "\n",
    "\r\n",
    "Leads in:\n",
    "x" * 800,
    "語" * 90,
]
PIECES += ["A sentence of some length. " * 9, "word " * 170]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_is_lost_and_nothing_is_too_long(text):
    passages = cut(text)
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())
    assert all(0 < len(passage.text) < 1.3 * LONGEST for passage in passages)


def test_passages_follow_the_markdown_and_know_their_heading():
    cause, items = "The tax was rounded twice. " * 14, [f"- Step {n} moves one more caller over." for n in range(20)]
    first, second, *rest = cut(f"## Cause\n\n{cause}\n\n## Steps\n\n" + "\n".join(items))
    assert first.text == f"## Cause\n\n{cause}".strip()
    assert second.text.startswith("## Steps\n\n- Step 0")
    assert [(passage.heading, passage.text[0]) for passage in rest] == [("Steps", "-")]
