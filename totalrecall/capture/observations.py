"""What a person would note down about a tool use."""

import re
from dataclasses import dataclass, field
from functools import partial

from totalrecall.capture.commits import commits_made
from totalrecall.capture.pull_requests import pull_requests_made
from totalrecall.capture.shell_files import files_changed, files_shown, steps_before_failure
from totalrecall.capture.shell_places import Relative, placed_steps
from totalrecall.editors.events import CommandRan, Delegated, FileRead, FileWritten, Researched, ToolUse
from totalrecall.editors.kit.wrappers import without_wrappers
from totalrecall.language.commands import Command
from totalrecall.language.error_lines import error_line
from totalrecall.language.output import judge_by_output, reports_failure, telling_lines, variable_names
from totalrecall.language.secret_files import is_secret_file
from totalrecall.language.shell import read_steps
from totalrecall.language.text import GAP, count, keep_ends, one_line, printable, some_of
from totalrecall.memory.labels import concepts_of
from totalrecall.memory.redaction import REDACTED, redact_captured
from totalrecall.model.kinds import CommandRun, Commit, Observation, Outcome, PullRequest

_TITLE = 160
_DIFF_BYTES = 2000
_ANSWER_BYTES = 2000
_MESSAGE_BYTES = 16_000
_OUTPUT_BYTES = 60_000  # read for telling lines, not stored
_FILES = 20
_COMMITTED_FILES = 100

_SOURCE_FILE = re.compile(r"(?<![\w./\\:@-])((?:[A-Za-z]:)?[\w./\\-]{1,200}\.[a-z]{1,4})(?:\", line |[:(])\d")
_LIBRARY = re.compile(r"^/|^\w:|site-packages|node_modules")
_FILE_OPERAND = re.compile(r"[\w./-]*[\w-]\.[a-z]{1,4}(?=$|::)")


@dataclass(frozen=True)
class Note:
    type: str
    title: str
    content: str
    details: Observation
    files_read: list[str] = field(default_factory=list)
    files_modified: list[str] = field(default_factory=list)
    concepts: list[str] = field(default_factory=list)


def describe(use: ToolUse, relative: Relative, root: str) -> Note:
    """Describe a tool's use as a note.

    `relative` turns the editor's paths into the project's; `root` is left out of the text.
    """
    clean = partial(_clean, root=root)
    match use:
        case FileRead():
            path = relative(redact_captured(use.path, 1000))
            title = one_line(f"Read {path}", _TITLE)
            return Note(
                "file-read", title, "", Observation(narrative=f"Read {path}."), [path], concepts=concepts_of("", [path])
            )
        case FileWritten():
            return _file_write(use, relative(redact_captured(use.path, 1000)))
        case CommandRan():
            line = clean(use.command, _ANSWER_BYTES)
            output = "" if only_showed_files(use, line) else clean(use.output, _OUTPUT_BYTES)
            return _command(line, output, use, one_line(clean(use.purpose, 1000), _TITLE), relative)
        case Researched():
            paths = [relative(redact_captured(path, 1000)) for path in use.paths[:_FILES]]
            title = one_line(clean(f"{use.verb} {use.subject}", 2000), _TITLE)
            narrative = f"{title}: {some_of(paths, 3)}." if paths else f"{title}."
            answer = clean(use.answer, _ANSWER_BYTES)
            return Note(
                "research", title, answer, Observation(narrative=narrative), paths, concepts=concepts_of(answer, paths)
            )
        case Delegated():
            task = one_line(clean(use.task, 1000), _TITLE)
            brief, answer = clean(use.brief, _ANSWER_BYTES // 2), clean(use.answer, 2 * _ANSWER_BYTES)
            content = "\n".join(f"{k}: {v}" for k, v in (("Asked", brief), ("Answer", answer)) if v)
            narrative = f"A subagent {'finished' if answer else 'was given'} the task: {task}."
            return Note(
                "delegation",
                f"Delegated: {task}",
                content,
                Observation(narrative=narrative),
                concepts=concepts_of(content, []),
            )


def further_notes(use: ToolUse, relative: Relative, root: str) -> dict[str, Note]:
    """Return the commits and pull requests that a command made, each by what its key adds to the command's."""
    if not isinstance(use, CommandRan) or not re.search(r"\b(?:commit|gh|glab)\b", use.command):
        return {}
    steps, output = placed_steps(printable(use.command), relative), printable(keep_ends(use.output, 10 * _OUTPUT_BYTES))
    passed = bool(use.passed) or not use.has_status
    notes = {}
    for number, commit in enumerate(commits_made(steps, output, relative, passed=passed)):
        message = _clean(commit.message, _MESSAGE_BYTES, root)
        files = [redact_captured(path, 1000) for path in commit.files[:_COMMITTED_FILES]]
        subject, details = one_line(message.partition("\n")[0], _TITLE), Commit(hash=commit.hash)
        notes[f"commit:{number}"] = Note(
            details.form, subject, message, details, files, [], concepts_of(message, files)
        )
    for number, request in enumerate(pull_requests_made(steps, output)):
        title = one_line(_clean(request.title, 1000, root), _TITLE) or f"Pull request #{request.number}"
        body = _clean(request.body, _MESSAGE_BYTES, root)
        address = PullRequest(
            number=request.number, url=redact_captured(request.url, 1000), is_untitled=not request.title.strip()
        )
        notes[f"pull-request:{number}"] = Note(address.form, title, body, address, concepts=concepts_of(body, []))
    return notes


def _clean(text: str, limit: int, root: str) -> str:
    text = redact_captured(without_wrappers(text), limit).strip("\n")
    return text.replace(f"{root}/", "") if len(root) > 1 else text


def only_showed_files(ran: CommandRan, line: str) -> bool:
    """Return whether a command only printed files. Nothing of such output is stored, so it need not be redacted."""
    showed_files = bool(ran.passed and ran.has_status) and Command.parse(line).shows_files
    return showed_files and not variable_names(printable(ran.output))


def _file_write(use: FileWritten, path: str) -> Note:
    verb = "Created" if use.created else "Edited"
    added, removed = (f"\n{use.diff}".count(f"\n{sign}") for sign in "+-")
    diff = redact_captured(use.diff, _DIFF_BYTES)
    head, gap, tail = diff.partition(GAP)
    if gap:  # half a line would read as a change that nobody made
        diff = (head.rpartition("\n")[0] or head) + gap + tail.partition("\n")[2]
    if is_secret_file(path):
        diff = variable_names(diff)
    changes = [f"{count(n, 'line')} {what}" for n, what in ((added, "added"), (removed, "removed")) if n]
    narrative = f"{verb} {path}: {', '.join(changes)}." if changes else f"{verb} {path}."
    title = one_line(f"{verb} {path}", _TITLE)
    return Note("file-write", title, diff, Observation(narrative=narrative), [], [path], concepts_of(diff, [path]))


def _command(line: str, output: str, ran: CommandRan, purpose: str, relative: Relative) -> Note:
    command = Command.parse(line)
    passed = ran.passed if ran.has_status else judge_by_output(command, output)
    outcome_unknown = passed is None and not ran.has_status
    if passed and command.is_check and reports_failure(output):
        passed = False
    failed = passed is False
    if command.program == "totalrecall":
        output = ""  # memory must not feed on itself
    elif command.shows_files and not failed:
        output = variable_names(output) if REDACTED in output else ""
    telling = telling_lines(output, failed=failed)
    error = error_line(output) if failed else None

    # The stored line may have lost its middle, and has lost the root from its paths.
    steps = placed_steps(redact_captured(ran.command, _OUTPUT_BYTES), relative)
    done = steps if passed or outcome_unknown else steps_before_failure(steps, output)
    written = files_changed(done, relative)[:_FILES]
    shown = [path for path in files_shown(done, relative) if path not in written][:_FILES]
    operands = [found[0] for word in command.operands if (found := _FILE_OPERAND.match(word))]
    if not failed and any(is_secret_file(path) for path in operands + written):
        telling = variable_names(output)
    blamed = [path for path in _SOURCE_FILE.findall(telling if failed else "") if not _LIBRARY.search(path)]

    outcomes: dict[bool | None, Outcome] = {
        True: "passed",
        False: "failed",
        None: "ran" if outcome_unknown else "unfinished",
    }
    outcome = outcomes[passed]
    short = one_line(line, _TITLE)
    folder = "." if any(step.program in ("cd", "pushd") for step in read_steps(line)) else relative(".")
    narrative = f"{purpose.rstrip('.')}: `{short}` " if purpose else f"`{short}` "
    narrative += "did not finish." if outcome == "unfinished" else outcome + (f" with {error}" if error else ".")
    return Note(
        "command",
        f"{outcome.capitalize()}: {short}",
        f"$ {line}\n{keep_ends(telling, _ANSWER_BYTES)}".strip(),
        CommandRun(
            narrative=narrative, command=line, outcome=outcome, error=error, folder="" if folder == "." else folder
        ),
        shown,
        written,
        concepts_of(telling, blamed + shown + written, command.program),
    )
