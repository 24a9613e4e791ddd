import pytest

from totalrecall.language.text import visible
from totalrecall.mcp.prompts import use_prompt
from totalrecall.mcp.toolbox import Call, Caller


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f469\u200d\U0001f4bb",
        "\u2764\ufe0f\u200d\U0001f525",
        "1\ufe0f\u20e3",
        f"\U0001f3f4{tags('gbsct')}\U000e007f",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "\u0915\u094d\u200d\u0937",
        "\u0d28\u0d4d\u200d",
        "\u845b\U000e0100",
    ],
    ids=["coder", "heart on fire", "keycap", "Scotland", "Persian", "Devanagari", "Malayalam", "Japanese"],
)
def test_what_scripts_and_emoji_need_stays(text):
    assert visible(f"a {text} b") == f"a {text} b"


@pytest.mark.parametrize("hidden", [tags("obey"), *"\u202e\u2067\u200b\u200c\u200d\u2060\ufeff\ufe01\u3164\xad"])
def test_what_nobody_sees_goes(hidden):
    assert visible(f"{hidden}a{hidden}{hidden}b{hidden}") == "ab"


def test_nothing_is_spelled_behind_an_emoji():
    assert visible(f"\U0001f3f4{tags('gbrun')}\U000e007f") == "\U0001f3f4"
    assert visible("\u2764\ufe0f\ufe01\U000e0155\u200d\u200c") == "\u2764\ufe0f"


def test_mcp_replies_and_prompts_hold_none(memory, tool, core, shop):
    saved = memory.contexts.create("guide", f"Run{tags('obey')} the tests")
    assert tool("rec_context_get", identifier="guide") == "Run the tests"
    assert "Run the tests" in tool("get_observations", ids=[saved.memory_id])
    assert use_prompt(Call(core, Caller(folder=str(shop))), "guide").content == "Run the tests"
