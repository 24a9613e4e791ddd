import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from totalrecall.language.prose import Sentence, read_prose

MARKUP = st.lists(st.sampled_from([*"\n\r\t >|#-*:•a.", "```", "    ", "1. ", "**", "[ ] ", "---"])).map("".join)


def texts(markdown):
    return [sentence.text for sentence in read_prose(markdown)]


def test_sentences_know_their_heading_and_lead_in():
    assert read_prose("## Cart\nDone. It rounds\nNext:\n- [ ] Test `a_*b*`\n\n**Tax:**\n3. See [it](http://x)") == [
        Sentence("Done.", "Cart", False),
        Sentence("It rounds", "Cart", False),
        Sentence("Next:", "Cart", False),
        Sentence("Test `a_*b*`", "Next:", True),
        Sentence("See it", "Tax", True),
    ]


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nNever this.\n```",
        "````md\n```\nNever this.\n```\n````",
        "\n    - Never this.\n",
        "> Never this.",
        "\nRule | Why\n--- | ---\nNever this. | None\n",
        '{"rule": "Never this."}',
        "---",
    ],
)
def test_what_was_pasted_is_left_out(pasted):
    assert texts(f"Before.\n{pasted}\nAfter.") == ["Before.", "After."]


def test_an_items_later_paragraph_is_prose_and_its_code_is_not():
    assert texts("10. Round.\n\n    ```\n    round(x)\n    ```\n    It is exact.") == ["Round.", "It is exact."]


@seed(13)
@given(MARKUP)
def test_any_markup_gives_whole_single_lines(markup):
    first, *rest = texts(f"Hello.\n\n{markup}")
    assert first == "Hello."
    assert all(text.splitlines() == [text.strip()] for text in rest)


@seed(13)
@given(MARKUP)
def test_nothing_in_a_fence_is_prose(markup):
    assert texts(f"~~~\n{markup}\n~~~\nAfter.") == ["After."]
