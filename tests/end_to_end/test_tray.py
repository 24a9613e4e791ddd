import sys
import time
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from tests.support import cli, cli_process, eventually
from totalrecall.hook import is_locked
from totalrecall.service.control import WorkerControl

pytestmark = pytest.mark.linux


@pytest.mark.parametrize("panel", ["xembed", "status-notifier"])
@pytest.mark.slow
def test_a_day_with_the_tray(desktop, opened, home, memory, panel):
    memory.store_observation("note", "Last week", "text", created_at=datetime.now(UTC) - timedelta(days=7, hours=9))
    control = WorkerControl(home)
    desktop.start_panel(panel)
    tray = desktop.spawn(sys.executable, "-m", "totalrecall", "tray")
    desktop.find_icon("running")
    assert "already running" in cli_process("tray")

    eventually(lambda: desktop.dunstctl("count", "displayed").strip() == "1")
    desktop.dunstctl("action")
    assert "/#/report?from=" in eventually(opened)[0]
    [(title, body)] = desktop.past_notifications()
    assert (title, body.endswith("1 observation.")) == ("Weekly report", True)

    desktop.choose("running", "Down", "Down")  # Stop
    eventually(lambda: not control.is_alive)
    assert control.stopped_by_user
    desktop.choose("stopped", "Down", "Down")  # Start
    eventually(control.address)
    desktop.choose("running", "Down", "Down", "Down")  # Pause capture
    desktop.find_icon("paused")
    cli("unpause")
    cli("worker", "stop")

    desktop.double_click("stopped")
    eventually(lambda: len(opened()) > 1)
    time.sleep(2)
    assert opened()[1:] == [f"{control.address().url}/#token={control.token()}"]

    worker = psutil.Process(control.address().pid)
    desktop.choose("running", "Up")  # Quit
    assert tray.wait(30) == 0
    assert not worker.is_running()
    assert desktop.past_notifications() == [(title, body)]


@pytest.mark.slow
def test_the_menu_is_whole_again_after_a_problem_has_come_and_gone(desktop, home):
    def look(state):
        desktop.open_menu(state)
        menu = desktop.screenshot().crop((0, 130, 900, 600))
        desktop.xdotool("key", "Escape")
        return menu.getbbox()

    desktop.start_panel("status-notifier")
    desktop.spawn(sys.executable, "-m", "totalrecall", "tray")
    desktop.find_icon("running")
    usual = look("running")
    home.config.write_text("{oops")
    assert look("attention")[3] > usual[3]
    home.config.unlink()
    assert look("running")[3] == usual[3]
    desktop.choose("running", "Down", "Down", "Down")  # Pause capture
    desktop.find_icon("paused")
    desktop.choose("paused", "Up")  # Quit
    eventually(lambda: not WorkerControl(home).is_alive)


def test_setup_starts_it_it_outlives_the_panel_and_uninstall_ends_it(desktop, home):
    desktop.start_panel("status-notifier")
    assert "Started the tray icon" in cli_process("setup")
    desktop.find_icon("running")
    desktop.panel.terminate()
    desktop.panel.wait()
    time.sleep(1)
    desktop.start_panel("status-notifier")
    desktop.find_icon("running")
    cli("uninstall")
    assert not is_locked(str(home.tray_lock))
    assert not WorkerControl(home).is_alive


@pytest.mark.parametrize("has_display", [False, True])
def test_with_no_tray_it_says_so_in_one_line_and_runs_the_worker(request, home, has_display):
    if has_display:
        request.getfixturevalue("desktop")
    [line] = cli_process("tray").splitlines()
    assert "no tray" in line
    assert WorkerControl(home).address().url in line
