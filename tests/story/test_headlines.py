import pytest

from totalrecall.operations.sessions import ListTasks
from totalrecall.story.headlines import headline_of


@pytest.mark.parametrize(
    ("asked", "reply", "headline"),
    [
        ("ok, can you add a retry to the invoice upload?", "Done.", "Add a retry to the invoice upload"),
        ("Round invoice totals to whole cents. Never use floats.", "Done.", "Round invoice totals to whole cents"),
        ("`upload()` drops the invoice footer.", "Done.", "`upload()` drops the invoice footer"),
        ("why is my invoice upload so flaky?", "All tests pass.", "Why is my invoice upload so flaky?"),
        ("and what about this one?", "All tests pass.", "Changes to `upload.py`"),
    ],
)
def test_a_headline_is_no_raw_prompt(core, session, asked, reply, headline):
    session.prompt(asked)
    session.edit("billing/upload.py")
    session.reply(reply)
    assert list(map(headline_of, ListTasks(session=session.id).run(core))) == [headline]
