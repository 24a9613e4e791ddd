"""The project's files that a command line changed, and those that it showed."""

import posixpath
import re
from collections.abc import Callable

from totalrecall.capture.shell_places import PlacedStep, Relative, looks_like_file
from totalrecall.language.commands import Command
from totalrecall.language.options import Options
from totalrecall.memory.paths import is_in_project

_NOT_THE_PROJECTS_OWN = re.compile(r"(?:^|/)(?:\.git|node_modules|site-packages)/")
_SCRATCH = (".log", ".out", ".tmp")
_SCRIPT_OPTIONS = ("-e", "--expression", "--regexp", "-f", "--file")
_TAKE_A_SCRIPT = {"sed", "perl", "awk", "jq", "grep", "egrep", "rg", "ag"}  # as their first operand, or an option


def files_changed(steps: list[PlacedStep], relative: Relative) -> list[str]:
    return [path for path in _in_project(steps, _changed_by, relative) if not path.endswith(_SCRATCH)]


def files_shown(steps: list[PlacedStep], relative: Relative) -> list[str]:
    return _in_project(steps, _shown_by, relative)


def steps_before_failure(steps: list[PlacedStep], output: str) -> list[PlacedStep]:
    """Return those that surely ran, in a line that failed: what leads up to a check, if none of it complained."""
    first_check = next((number for number, placed in enumerate(steps) if placed.command.is_check), 0)
    speakers = {line.partition(": ")[0] for line in output.splitlines()}
    return [] if any(placed.command.program in speakers for placed in steps[:first_check]) else steps[:first_check]


def _in_project(steps: list[PlacedStep], named_by: Callable[[PlacedStep], list[str]], relative: Relative) -> list[str]:
    paths = (relative(place) for placed in steps for word in named_by(placed) if (place := placed.locate(word)))
    return [path for path in dict.fromkeys(paths) if is_in_project(path) and not _NOT_THE_PROJECTS_OWN.search(path)]


def _changed_by(placed: PlacedStep) -> list[str]:
    redirected = [redirection.target for redirection in placed.step.redirections if redirection.writes]
    command = placed.command
    if command.program == "git" and command.arguments[:1] in (("mv",), ("rm",)):
        command = Command(command.arguments[0], command.arguments[1:])
    if command.program not in ("tee", "rm", "cp", "mv"):
        return redirected + _inputs(command) if command.edits_in_place else redirected
    options = Options.read(command.arguments)
    if command.program == "tee":
        return [*redirected, *options.operands]
    if command.program == "rm" and not options.has("--cached"):
        return redirected + [word for word in options.operands if looks_like_file(word) or not options.has("-r", "-R")]
    if command.program in ("cp", "mv") and len(options.operands) > 1:
        *sources, goal = options.operands
        is_folder = goal.endswith("/") or (not looks_like_file(goal) and all(map(looks_like_file, sources)))
        made = [posixpath.join(goal, posixpath.basename(source)) for source in sources] if is_folder else [goal]
        return redirected + list(filter(looks_like_file, sources + made if command.program == "mv" else made))
    return redirected


def _shown_by(placed: PlacedStep) -> list[str]:
    command = placed.command
    shows = command.shows_files and command.program != "git" and not command.edits_in_place
    return list(filter(looks_like_file, _inputs(command))) if shows else []


def _inputs(command: Command) -> list[str]:
    if command.program not in _TAKE_A_SCRIPT:
        return command.operands
    options = Options.read(command.arguments, {*_SCRIPT_OPTIONS, "-A", "-B", "-C", "-g", "--glob", "--include"})
    operands = [word for word in options.operands if word]  # on a Mac, `sed -i ''`
    return operands if options.has(*_SCRIPT_OPTIONS) else operands[1:]
