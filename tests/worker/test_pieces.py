from hypothesis import given
from hypothesis import strategies as st

from totalrecall.search.snippets import highlighted
from totalrecall.worker.dashboard.pieces import diff, markdown, stored_diff
from totalrecall.worker.dashboard.pieces import line as one_line

LINES = st.lists(st.text("ab c", max_size=8), max_size=12)


@given(st.text("*_`[]()<>!#-|>\n a1.:", max_size=80))
def test_markdown_opens_and_closes_in_pairs(text):
    for pieces in (markdown(text), markdown(text, "a1"), one_line(text)):
        assert sum("open" in piece for piece in pieces) == sum("close" in piece for piece in pieces)


def test_a_line_keeps_the_words_and_their_emphasis_but_no_block_or_link():
    pieces = one_line("## Refunds\n\n- are **split**\n- see [the `rates`](https://shop.test)", query="rate")
    assert "".join(piece.get("text", "") for piece in pieces) == "Refunds are split see the rates"
    assert [piece["open"] for piece in pieces if "open" in piece] == ["strong", "code", "mark"]


def test_only_an_item_of_a_list_has_a_tick_box():
    pieces = markdown("[x] no item\n\n- [x] Split\n- [ ] Document")
    assert [piece["ticked"] for piece in pieces if "ticked" in piece] == [True, False]
    assert [piece["text"] for piece in pieces if "text" in piece] == ["[x] no item", "Split", "Document"]


@given(LINES, LINES)
def test_each_line_of_a_diff_is_the_line_that_it_numbers(old, new):
    lines = diff("".join(f"{line}\n" for line in old), "".join(f"{line}\n" for line in new))
    assert any(line.sign in "+-" for line in lines) == (old != new)
    for line in lines:
        assert not line.old or "".join(line.text) == old[line.old - 1]
        assert not line.new or "".join(line.text) == new[line.new - 1]


@given(st.text(max_size=40), st.text(max_size=10))
def test_highlighting_changes_no_text(text, query):
    assert "".join(highlighted(text, query)) == text


def test_prose_is_not_taken_for_a_diff():
    assert stored_diff("Changed the tax:\n- it is 21 now") is None
    assert [line.sign for line in stored_diff("-a\n+b\n@@\n c")] == ["-", "+", "@", " "]
