import json

from hypothesis import given
from hypothesis import strategies as st

from totalrecall.editors.kit import jsonc

TEXTS = st.text('ab/*,"\\]}é\n', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers(2, 9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // note, } \n", '/* "note" ] */'])


def written(value, draw):
    """As a person might write it."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        members, brackets = [f"{json.dumps(k)}:{draw(GAPS)}{written(v, draw)}" for k, v in value.items()], "{}"
    else:
        members, brackets = [written(item, draw) for item in value], "[]"
    body = ",".join(f"{draw(GAPS)}{member}{draw(GAPS)}" for member in members)
    last_comma = "," if members and draw(st.booleans()) else ""
    return brackets[0] + body + last_comma + draw(GAPS) + brackets[1]


@given(OBJECTS, OBJECTS, st.data())
def test_any_value_can_become_any_other(old, new, data):
    text = written(old, data.draw)
    assert json.loads(jsonc.plain(text)) == old
    assert json.loads(jsonc.plain(jsonc.rewritten(text, new))) == new


@given(OBJECTS, VALUES, st.data())
def test_adding_and_removing_an_entry_keeps_every_comment(old, entry, data):
    text = written(old, data.draw)
    added = jsonc.rewritten(text, old | {"ours": entry})
    assert added.count("note") == jsonc.rewritten(added, old).count("note") == text.count("note")
