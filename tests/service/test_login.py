import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cli, cli_json
from totalrecall.home import Home
from totalrecall.service import login

MINE = "# mine\n0 3 * * * backup.sh\n"


@pytest.fixture(autouse=True)
def odd_folder(home, tmp_path, monkeypatch):
    monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(folder := tmp_path / "my $data 'n' 100%"))
    return folder


@pytest.mark.linux
def test_the_systemd_unit_is_valid_and_enabled(require, tmp_path, monkeypatch):
    analyze = require(shutil.which("systemd-analyze"), "systemd-analyze is not installed")
    (calls := Path.home() / "systemctl-calls").touch()
    cli("service", "install")
    unit = Path.home() / ".config/systemd/user/totalrecall-worker.service"
    assert "Restart=on-failure" in unit.read_text()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    verified = subprocess.run([analyze, "--user", "--man=no", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, unit.name in verified.stderr) == (0, False), verified.stderr
    assert cli_json("service", "status")["methods"] == ["systemd user unit"]
    cli("service", "uninstall")
    assert not unit.exists()
    assert [call for call in calls.read_text().splitlines() if unit.name in call] == [
        f"--user enable --now {unit.name}",
        f"--user disable {unit.name}",
    ]


@pytest.mark.linux
def test_without_systemd_one_crontab_line_joins_the_users_own(odd_folder):
    (table := Path.home() / "crontab").write_text(MINE)
    cli("service", "install")
    cli("service", "install")
    [line] = table.read_text().removeprefix(MINE).splitlines()
    assert line.endswith("# totalrecall-worker-autostart")
    assert shlex.split(line.replace("\\%", "%"))[:6] == [
        "@reboot",
        sys.executable,
        "-P",
        "-m",
        "totalrecall.worker",
        str(odd_folder),
    ]
    cli("uninstall")
    assert table.read_text() == MINE


@pytest.mark.linux
def test_a_crontab_that_cannot_be_read_is_not_overwritten():
    (table := Path.home() / "crontab").write_text(MINE)
    (Path.home() / "crontab-is-locked").touch()
    assert "left as it is" in cli("service", "install", status=1)
    assert table.read_text() == MINE


@pytest.mark.linux
def test_a_desktop_also_gets_the_tray(monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "none")
    cli("service", "install")
    entry = (Path.home() / ".config/autostart/totalrecall-tray.desktop").read_text()
    assert '"totalrecall_tray" "--at-login"' in entry
    assert "my \\\\$data 'n' 100%%\"" in entry


def test_the_launch_agent_is_a_valid_property_list(odd_folder):
    agent = login.LaunchAgent(Home(odd_folder / "<&>"))
    agent.install()
    assert plistlib.loads(agent.path.read_bytes())["ProgramArguments"][-2:] == ["--at-login", str(odd_folder / "<&>")]


def test_at_login_a_stopped_worker_is_no_failure_and_stays_stopped(home, no_worker):
    assert subprocess.run([sys.executable, "-m", "totalrecall.worker", home.root], timeout=60).returncode == 0
    assert not home.worker_address.exists()
