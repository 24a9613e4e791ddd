"""Starting at login. Every method is found again by a fixed name, so installing twice leaves one entry."""

import os
import shlex
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from importlib.resources import files
from pathlib import Path
from string import Template
from xml.sax.saxutils import escape

from totalrecall.errors import RecallError
from totalrecall.files import write_atomically
from totalrecall.home import Home
from totalrecall.hook import NO_WINDOW
from totalrecall.service.environment import keep_environment

UNIT = "totalrecall-worker.service"
CRON_MARK = "# totalrecall-worker-autostart"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def has_desktop() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _run(*command: str, feed: str = "", check: bool = True) -> "subprocess.CompletedProcess[str]":
    flags = NO_WINDOW if sys.platform == "win32" else 0
    done = subprocess.run(
        command, input=feed, capture_output=True, errors="surrogateescape", timeout=30, creationflags=flags
    )
    if check and done.returncode:
        raise RecallError(f"`{shlex.join(command)}` failed: {done.stderr.strip()}")
    return done


def _config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


class LoginItem(ABC):
    label: str

    def __init__(self, home: Home) -> None:
        self._home = home

    @abstractmethod
    def is_installed(self) -> bool: ...

    def install(self) -> None:
        keep_environment(self._home)
        self._register()

    @abstractmethod
    def _register(self) -> None: ...

    @abstractmethod
    def uninstall(self) -> None: ...

    def _command(self, *module: str) -> list[str]:
        """Return the command to run at login.

        The data folder is an argument, as a login has none of the shell's variables.
        """
        return [sys.executable, "-P", "-m", *module, str(self._home.root)]


class _FileItem(LoginItem):
    template: str

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def _spelled_command(self) -> str: ...

    def is_installed(self) -> bool:
        return self.path.exists()

    def _register(self) -> None:
        template = Template(files("totalrecall.templates").joinpath(self.template).read_text("utf-8"))
        write_atomically(self.path, template.substitute(command=self._spelled_command()).encode())
        self.path.chmod(0o644)

    def uninstall(self) -> None:
        self.path.unlink(missing_ok=True)


class SystemdUnit(_FileItem):
    label = "systemd user unit"
    template = UNIT

    @staticmethod
    def is_available() -> bool:
        return (
            bool(shutil.which("systemctl"))
            and not _run("systemctl", "--user", "show-environment", check=False).returncode
        )

    @property
    def path(self) -> Path:
        return _config_folder() / "systemd" / "user" / UNIT

    def _spelled_command(self) -> str:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$", "\n": "\\n"})
        return " ".join(f'"{word.translate(escapes)}"' for word in self._command("totalrecall.worker"))

    def _register(self) -> None:
        super()._register()
        try:
            _run("systemctl", "--user", "daemon-reload")
            _run("systemctl", "--user", "enable", "--now", UNIT)
        except RecallError:
            super().uninstall()
            raise

    def uninstall(self) -> None:
        if self.is_available():
            _run("systemctl", "--user", "disable", UNIT)
        super().uninstall()


class CrontabLine(LoginItem):
    label = "@reboot crontab line"

    def is_installed(self) -> bool:
        try:
            return bool(shutil.which("crontab")) and any(CRON_MARK in line for line in self._lines())
        except RecallError:  # one that cannot be read must not stand in the way of the other methods
            return self._home.in_crontab.exists()

    def _register(self) -> None:
        # Cron reads % as a line break, and takes the backslash before it away again.
        command = shlex.join(self._command("totalrecall.worker")).replace("%", "\\%")
        self._write([f"@reboot {command} >/dev/null 2>&1 {CRON_MARK}"])
        self._home.in_crontab.touch()

    def uninstall(self) -> None:
        self._write([])
        self._home.in_crontab.unlink(missing_ok=True)

    def _write(self, ours: list[str]) -> None:
        lines = [line for line in self._lines() if CRON_MARK not in line] + ours
        _run("crontab", "-", feed="".join(f"{line}\n" for line in lines))

    @staticmethod
    def _lines() -> list[str]:
        done = _run("crontab", "-l", check=False)
        # Taking any other failure for an empty crontab would overwrite the user's.
        if done.returncode and not any(cause in done.stderr.lower() for cause in ("no crontab", "no such file")):
            raise RecallError(f"Your crontab could not be read, and was left as it is: {done.stderr.strip()}")
        return done.stdout.splitlines()


class XdgAutostart(_FileItem):
    label = "desktop autostart entry for the tray"
    template = "totalrecall-tray.desktop"

    @property
    def path(self) -> Path:
        return _config_folder() / "autostart" / self.template

    def _spelled_command(self) -> str:
        # Escaped once as an argument, and once more as a value of the file.
        escapes = str.maketrans({"\\": "\\\\\\\\", '"': '\\\\"', "`": "\\\\`", "$": "\\\\$", "%": "%%", "\n": "\\n"})
        return " ".join(f'"{word.translate(escapes)}"' for word in self._command("totalrecall_tray", "--at-login"))


class LaunchAgent(_FileItem):
    label = "LaunchAgent for the tray"
    template = "local.totalrecall.tray.plist"

    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / self.template

    def _spelled_command(self) -> str:
        return "".join(f"<string>{escape(word)}</string>" for word in self._command("totalrecall_tray", "--at-login"))


class WindowsRunKey(LoginItem):
    label = "login entry for the tray"

    def is_installed(self) -> bool:
        return not _run("reg", "query", *self._value(), check=False).returncode

    def _register(self) -> None:
        python, *arguments = self._command("totalrecall_tray", "--at-login")
        windowless = subprocess.list2cmdline([str(Path(python).with_name("pythonw.exe")), *arguments])
        _run("reg", "add", *self._value(), "/t", "REG_SZ", "/d", windowless, "/f")

    def uninstall(self) -> None:
        _run("reg", "delete", *self._value(), "/f")

    @staticmethod
    def _value() -> tuple[str, ...]:
        return f"HKCU\\{_RUN_KEY}", "/v", "Total Recall"


def tray_item(home: Home) -> LoginItem:
    by_platform: dict[str, type[LoginItem]] = {"darwin": LaunchAgent, "win32": WindowsRunKey}
    return by_platform.get(sys.platform, XdgAutostart)(home)


def items_to_install(home: Home) -> list[LoginItem]:
    if not isinstance(tray := tray_item(home), XdgAutostart):
        return [tray]  # which starts the worker
    items: list[LoginItem] = [tray] if has_desktop() else []
    if SystemdUnit.is_available():
        items.append(SystemdUnit(home))
    elif shutil.which("crontab"):
        items.append(CrontabLine(home))
    if not items:
        raise RecallError("Neither systemd nor cron was found. The worker still starts with each editor session.")
    return items


def installed_items(home: Home, *, ask_cron: bool = True) -> list[LoginItem]:
    items = [tray_item(home)]
    if isinstance(items[0], XdgAutostart):
        items.append(SystemdUnit(home))
        if ask_cron:
            items.append(CrontabLine(home))
    return [item for item in items if item.is_installed()]
