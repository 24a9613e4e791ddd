"""The files of a team's repository: a folder in the project, or a fresh clone of a git repository."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from totalrecall.contexts.shared_form import SharedEntry
from totalrecall.errors import InvalidInput, RecallError
from totalrecall.exchange.team.authors import Authors, identity_options
from totalrecall.exchange.team.identities import common_id
from totalrecall.memory.redaction import redact
from totalrecall.model.records import MAX_CONTENT
from totalrecall.repository.git import GitMissing, GitTooSlow, run_git

_DEFAULT_TYPES = {"contexts": "static", "knowledge": "decision"}
_GIT_SECONDS = 120

# Of the user's settings, our own clone needs those for reaching the remote. These would only get in its way.
_SETTINGS = (
    *("core.symlinks=false", "core.autocrlf=false", "core.safecrlf=false", "core.fsmonitor=false", "core.eol=lf"),
    *(f"core.hooksPath={os.devnull}", f"core.attributesFile={os.devnull}", "core.sparseCheckout=false"),
    *("clone.defaultRemoteName=origin", "clone.rejectShallow=false", "init.templateDir=", "submodule.recurse=false"),
    *("commit.gpgSign=false", "push.gpgSign=false", "push.followTags=false", "push.recurseSubmodules=no"),
    *("log.showSignature=false", "color.ui=never", "i18n.commitEncoding=UTF-8"),
)


class PushRejected(RecallError):
    pass


@dataclass(frozen=True)
class SharedFile:
    path: Path
    entry: SharedEntry
    author: str | None  # the teammate who added it; None if this user did


@dataclass(frozen=True)
class Marker:
    """The file that says that an entry was forgotten."""

    author: str | None  # the teammate who added it; None if this user did, or git does not know
    is_committed: bool
    keeps_backups: bool


class SharedFolder:
    def __init__(self, root: Path, within: Path) -> None:
        self._root = root
        self._within = within.resolve()
        self._authors = Authors(root)
        self.problems: list[str] = []

    def read(self, identify: Callable[[str, str], str]) -> dict[str, SharedFile]:
        """Read the files, keyed by the id that `identify` gives. What cannot be read is named in `problems`."""
        found: dict[str, SharedFile] = {}
        for kind, default_type in _DEFAULT_TYPES.items():
            for path in sorted(self._inside(kind).rglob("*.[mM][dD]")):
                name = path.relative_to(self._root).as_posix()
                if path.name.casefold().startswith(("readme.", ".")):
                    continue
                try:
                    if self._inside(name).stat().st_size > 2 * MAX_CONTENT:
                        raise InvalidInput("content", "is over the limit of 100 KB.")
                    defaults = {"id": common_id(name), "name": path.stem, "type": default_type}
                    entry = SharedEntry.parse(path.read_text("utf-8-sig"), defaults)
                    if not entry.content.strip() and entry.fields | {"type": default_type} == defaults:
                        continue  # it says nothing yet
                    entry = entry.known_as(identify(name, entry.gid))
                    if entry.gid in found:
                        raise InvalidInput(
                            "id", f"is also that of {found[entry.gid].path.name}. Remove it from the copy."
                        )
                    found[entry.gid] = SharedFile(path, entry.redacted(), self._authors.teammate_who_added(path))
                except (RecallError, OSError, UnicodeDecodeError) as error:
                    self.problems.append(f"{name}: {error}")
        return found

    def forgotten(self) -> dict[str, Marker]:
        """Return the markers, by the id of the entry that each is about."""
        markers = (path for path in self._inside("forgotten").glob("*") if path.is_file())
        return {
            path.name: Marker(
                self._authors.teammate_who_added(path), self._authors.is_committed(path), path.stat().st_size > 0
            )
            for path in markers
        }

    def write(self, entry: SharedEntry, over: SharedFile | None) -> None:
        if over:
            text = entry.render_over(over.path.read_text("utf-8-sig"), over.entry)
            self._put(over.path.relative_to(self._root).as_posix(), text)
        else:
            self._put(entry.file_name, entry.render())
        self._inside(f"forgotten/{entry.gid}").unlink(missing_ok=True)

    def mark_forgotten(self, gid: str, *, keeps_backups: bool) -> None:
        """Mark an entry as gone for good. A file that is merely absent may be on another branch."""
        self._put(f"forgotten/{gid}", "Backups may keep it.\n" if keeps_backups else "")

    def _put(self, name: str, text: str) -> None:
        path = self._inside(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def _inside(self, name: str) -> Path:
        path = self._root / name
        if path.resolve() != self._within / path.relative_to(self._within):
            raise RecallError(f"{name} is a link, or lies behind one, and is not followed. Remove the link.")
        return path


def _git(folder: Path, *arguments: str, check: bool = True) -> "subprocess.CompletedProcess[str]":
    try:
        done = run_git(folder, *(word for one in _SETTINGS for word in ("-c", one)), *arguments, seconds=_GIT_SECONDS)
    except GitMissing as error:
        raise RecallError(f"{error}, and sharing with a repository needs it.") from None
    except GitTooSlow as error:
        raise RecallError(f"{error}. Check the connection.") from None
    if check and done.returncode:
        raise RecallError(f"git failed, and nothing was sent: {redact(done.stderr.strip())}")
    return done


@contextmanager
def cloned(url: str, scratch: Path) -> Iterator[SharedFolder]:
    """Clone a repository for one sync.

    What is written inside is committed and pushed on leaving. No copy stays behind to hold forgotten text.
    """
    with tempfile.TemporaryDirectory(prefix=".clone-", dir=scratch) as name:
        clone = Path(name).resolve()
        _git(clone, "clone", "--quiet", "--filter=blob:none", "--", url, ".")
        if _git(clone, "rev-parse", "HEAD", check=False).returncode and _git(clone, "ls-remote", "--heads").stdout:
            raise RecallError(f"The default branch of {url} does not exist. Set it to the branch that your team uses.")
        yield SharedFolder(clone, clone)
        _git(clone, "add", "--all", "--force")
        if _git(clone, "status", "--porcelain").stdout:
            _git(clone, *identity_options(clone), "commit", "--quiet", "--message", "Update shared memory")
            if (pushed := _git(clone, "push", "--quiet", "origin", "HEAD", check=False)).returncode:
                raise PushRejected(
                    f"git could not push, so your changes are still pending: {redact(pushed.stderr.strip())}"
                )


def check_location(location: str, *, is_folder: bool) -> None:
    if redact(location) != location:
        raise InvalidInput("url", "holds a password. Leave it out, and let git's credential helper supply it.")
    if is_folder and (PurePath(location).is_absolute() or {"..", ".git"} & set(PurePath(location).parts)):
        raise InvalidInput("folder", "must lie inside the project, such as .totalrecall.")
