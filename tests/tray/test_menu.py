from unittest.mock import Mock

from tests.support import DATA, eventually
from totalrecall.capture.survey import glance_at
from totalrecall_tray.tray import Tray


def test_the_menu_says_how_far_an_import_is(core, home, worker):
    tray = Tray(home, Mock())

    def is_shown():
        tray.tick()
        return any(item.label == "Importing history: 0%" for item in tray.view().menu)

    with core.backlog.turn_to_read():
        core.backlog.replace([glance_at(DATA / "transcripts/claude-code-main.jsonl")])
        eventually(is_shown)
    eventually(lambda: not is_shown())
