"""Learning a pitfall from a command that failed, and the way in which it then worked with no file changed."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import PurePath

from totalrecall.language.commands import Command, settles
from totalrecall.language.error_lines import failed_tests, identifying_error, missing_program
from totalrecall.language.output import did_not_run, was_mistyped, was_stopped
from totalrecall.language.shell import Step, read_steps
from totalrecall.language.text import one_line
from totalrecall.language.words import WORD
from totalrecall.lessons.cues import plain_words
from totalrecall.lessons.noticed import Noticed, Record
from totalrecall.model.kinds import CommandRun, Knowledge
from totalrecall.model.records import LESSON_TYPES, Draft, Memory
from totalrecall.store import Store

_LOOKED_BACK, _COMMANDS_BETWEEN = 40, 8
_MOST_WORDS_CHANGED = 5
_LONGEST_WORD, _LONGEST_COMMAND, _LONGEST_ERROR = 60, 110, 90
_DELETES = ("rm", "rmdir", "shred", "truncate", "dropdb")
_LABEL = re.compile(r"(?i)^(?:\w+ )?(?:error|fatal): ")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
# What differs between two runs that fail for one reason: a file's path, an address, a number or a hash.
# Matches "src/cart.py:12", but not "@shop/core".
_INCIDENTAL = re.compile(
    r"\S*[/\\]\S*\.\w{1,5}\b\S*|\W*(?:[A-Za-z]:)?[/\\~]\S*|\S*(?:://|\.\w{1,5}[:(]\d)\S*|\W*(?:\d[\w.:-]*|[0-9a-f]{7,})\W*"
)
# Matches "expected 3, got 4", but not "unexpected argument".
_ASSERTION = re.compile(r"(?i)assert|\bexpect|\bwant\b|not equal")


@dataclass(frozen=True)
class _Way:
    """How a failure was got past."""

    text: str
    wrong_options: tuple[str, ...] = ()
    steps: tuple[Memory, ...] = ()  # the commands in between that it quotes


def may_show_a_pitfall(record: Draft) -> bool:
    return record.details_as(CommandRun).outcome == "passed"


def pitfalls_shown_by(store: Store, record: Record) -> list[Noticed]:
    """Return the pitfall that a passing command shows, if it is the first to get past a recent failure."""
    passed, position = record.draft, (record.draft.created_at or 0, record.id)
    line = passed.details_as(CommandRun).command
    programs = {step.program for step in Command.steps(line)}
    failures = store.memories.failed_commands(passed.session_id, position[0], _COMMANDS_BETWEEN)
    if not (times := [at for failed, at in failures if Command.parse(failed).program in programs]):
        return []
    between: list[Memory] = []  # oldest first
    for memory in store.memories.last_steps(passed.session_id, position, _LOOKED_BACK, times[-1])[:_COMMANDS_BETWEEN]:
        run = memory.details_as(CommandRun)
        if memory.files_modified:  # then the code may have been at fault, and not the command
            break
        if run.outcome == "failed" and (error := _error_of(memory)) and (way := _way_past(run, error, between, line)):
            earlier = ((between[:place], other.details_as(CommandRun)) for place, other in enumerate(between))
            is_known = any(
                one.outcome == "passed"
                and (settles(one.command, run.command) or _way_past(run, error, before, one.command))
                for before, one in earlier
            )
            return [] if is_known else [_pitfall(record, memory, error, way)]
        between.insert(0, memory)
    return []


def is_same_pitfall(old: Draft, new: Draft) -> bool:
    """Return whether two pitfalls are about one error. Of a short error, the command must be the same too."""
    first, second = (draft.details_as(Knowledge) for draft in (old, new))
    errors = [plain_words(" ".join(cues.errors)) for cues in (first, second)]
    return errors[0] == errors[1] and (identifies_alone(len(errors[0].split())) or first.commands == second.commands)


def identifies_alone(words: int) -> bool:
    """Return whether an error of so many words means the same, whichever command prints it."""
    return words > 5


def _error_of(failure: Memory) -> str:
    """Return a command's error, unless it only says that a test found a fault."""
    output = failure.content.partition("\n")[2]
    error = identifying_error(failure.details_as(CommandRun).error or "", output).partition("; ")[0]
    is_about_code = _ASSERTION.search(error) or (failed_tests(error))
    return "" if is_about_code or was_stopped(output) or not _cue_in(error, set()) else error


def _way_past(run: CommandRun, error: str, between: list[Memory], line: str) -> _Way | None:
    failed = next((step for step in read_steps(run.command) if Command.of(step) == Command.parse(run.command)), None)
    again = [step for step in read_steps(line) if failed and Command.of(step).program == Command.of(failed).program]
    if not (failed and again):
        return None
    retry = min(again, key=lambda step: len(set(_words(step)) ^ set(_words(failed))))
    if retry.is_piped and not (failed.is_piped and _filters(line) == _filters(run.command)):  # which hides its status
        return None
    return _respelled(failed, retry, error) or _prepared(failed, retry, error, run.command, between, line)


def _respelled(failed: Step, retry: Step, error: str) -> _Way | None:
    """Return the way past, if the same thing was asked for with other options, variables or another launcher."""
    before, after = Command.of(failed), Command.of(retry)
    gone = [word for word in _words(failed) if word not in _words(retry)]
    new = [word for word in _words(retry) if word not in _words(failed)]
    is_requoted = _words(failed) == _words(retry) and failed.typed != retry.typed
    options = tuple(word.partition("=")[0] for word in gone if word.startswith("-"))
    is_same_verb = _head(before)[:2] == _head(after)[:2] or was_mistyped(error)
    suspects = (*options, *filter(_SUBCOMMAND.fullmatch, gone)) if is_same_verb else ()
    blamed = [word for word in suspects if plain_words(word) in plain_words(_cue_in(error, set()))]
    targets, new_targets = (set(command.operands) - set(_head(command)) for command in (before, after))
    # A narrower run may pass only because it leaves out what fails.
    is_same_job = (
        targets <= new_targets and not after.selects_some and (before.is_check or _head(before) == _head(after))
    )
    is_same_job &= _head(before)[2:] == _head(after)[2:] and (_head(before) == _head(after) or bool(targets))
    blamed = [] if targets and new_targets and targets.isdisjoint(new_targets) else blamed  # that is other work
    is_near = 0 < len(gone) + len(new) <= _MOST_WORDS_CHANGED * (2 if blamed else 1)
    changes_the_way = before == after or any(word.startswith("-") for word in gone + new)
    if not (
        is_requoted or (blamed and is_near) or (is_same_job and changes_the_way and is_near and not before.only_looks)
    ):
        return None
    return _Way(f"`{_shown(failed)}` fails ({_gist(error)}). This worked: `{_shown(retry)}`", options)


def _prepared(failed: Step, retry: Step, error: str, failed_line: str, between: list[Memory], line: str) -> _Way | None:
    """Return the way past, if the same command worked once others had run."""
    before = Command.of(failed)
    is_same = Command.of(retry).covers(before) or (did_not_run(error) and Command.of(retry).is_check)
    if not is_same or before.program == "git" or before.only_looks:  # what git refuses is about one moment's state
        return None
    ran = [memory for memory in between if memory.details_as(CommandRun).outcome in ("passed", "ran")]
    steps = [(step, memory) for memory in ran for step in read_steps(memory.details_as(CommandRun).command)]
    own = takewhile(lambda step: step is not retry, read_steps(line))
    every = [*steps, *((step, None) for step in own if step not in read_steps(failed_line))]
    if any(step.program == "git" and not Command.of(step).only_looks for step, _ in every):
        return None  # it may have changed the code
    if any(_deletes_blindly(Command.of(step), error) for step, _ in every):
        return None
    acting = {_shown(step): memory for step, memory in every if step.program and _acts(Command.of(step))}
    if not 0 < len(acting) <= 2:
        return None
    first = " and ".join(f"`{text}`" for text in acting)
    text = f"When `{_shown(failed)}` fails ({_gist(error)}), run {first} first."
    return _Way(text, steps=tuple(filter(None, acting.values())))


def _acts(step: Command) -> bool:
    return not (step.only_looks or step.runs_inline_code) and (step.builds or not step.is_check)


def _deletes_blindly(step: Command, error: str) -> bool:
    """Return whether a step deletes what the error does not name. One coincidence must not make that advice."""
    return step.program in _DELETES and not all(PurePath(path).name in error for path in step.operands)


def _filters(line: str) -> list[str]:
    return [
        after.program
        for before, after in pairwise(read_steps(line))
        if before.is_piped and after.program not in ("head", "tail")
    ]


def _words(step: Step) -> list[str]:
    return [*step.typed_assignments, step.program, *step.arguments]


def _head(command: Command) -> list[str]:
    """Return a command's program and subcommands, which is what stays the same when its arguments change."""
    return [command.program, *takewhile(_SUBCOMMAND.fullmatch, command.arguments[:2])]


def _shown(step: Step) -> str:
    words = (word if len(word) <= _LONGEST_WORD else "..." for word in (*step.typed_assignments, *step.typed))
    return one_line(" ".join(words), _LONGEST_COMMAND)


def _gist(error: str) -> str:
    return one_line(_LABEL.sub("", _cue_in(error, set())), _LONGEST_ERROR).rstrip(":.")


def _cue_in(error: str, arguments: set[str]) -> str:
    """Return the longest run of an error's words that would be the same for other arguments."""
    runs: list[list[str]] = [[]]
    for word in error.split():
        if _INCIDENTAL.fullmatch(word) or word.strip("'\"`:,.") in arguments:
            runs.append([])
        else:
            runs[-1].append(word)
    longest = " ".join(max(runs, key=lambda run: len(" ".join(run)))[:12])
    return longest if len(WORD.findall(longest)) > 1 else ""


def _pitfall(record: Record, failure: Memory, error: str, way: _Way) -> Noticed:
    passed, command = record.draft, Command.parse(failure.details_as(CommandRun).command)
    arguments = set(command.operands) - set(_head(command))
    head = [command.program] if missing_program(error) else _head(command)
    draft = Draft(
        details=Knowledge(
            lesson=True,
            commands=(" ".join([*head, *way.wrong_options]),),
            errors=(_cue_in(error, arguments) or _cue_in(error, set()),),
        ),
        type=LESSON_TYPES["pitfall"],
        title=way.text,
        content=way.text,
        project_id=passed.project_id,
        origin="tool",
        session_id=passed.session_id,
        branch=passed.branch,
        prompt_number=passed.prompt_number,
        confirmed=False,
        created_at=passed.created_at,
    )
    return Noticed(
        f"pitfall:{failure.gid}", draft, list(dict.fromkeys([failure.id, *(s.id for s in way.steps), record.id]))
    )


def without_restated(lessons: list[Memory], beside: list[Memory]) -> list[Memory]:
    """Leave out the observed pitfalls whose error is a cue of a lesson that someone wrote, which says it better."""
    written = [
        plain_words(cue) for one in lessons + beside if one.origin != "tool" for cue in one.details_as(Knowledge).errors
    ]

    def is_restated(lesson: Memory) -> bool:
        error = plain_words(" ".join(lesson.details_as(Knowledge).errors))
        return lesson.origin == "tool" and any(cue in error or error in cue for cue in written if cue.strip())

    return [lesson for lesson in lessons if not is_restated(lesson)]
