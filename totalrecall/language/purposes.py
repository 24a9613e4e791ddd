"""What a check establishes, and so when one check's pass answers for another that takes a different route."""

import re
from functools import lru_cache

from totalrecall.language.commands import PURPOSE_OF_TOOL, Command

EVERY_PURPOSE = frozenset({"test", "lint", "types", "build"})

_PURPOSE_WORDS = {
    "test": re.compile(r"\b(?:tests?|specs?|suites?|e2e)\b"),
    "lint": re.compile(r"\b(?:lint(?:s|ers?|ing)?|clippy|vet|fmt|format)\b"),
    "types": re.compile(r"\b(?:type[ -]?check\w*|types|type errors?)\b"),
    "build": re.compile(r"\b(?:builds?|compil\w+)\b"),
}
_SET_APART = re.compile(r"(?i)e2e|end-to-end|integration")  # suites that a plain `test` often leaves out
_WIDENS = {"all", "ci", "check", "verify", "validate", "full", "fix"}
_TESTS_COMPILE = {"go", "cargo", "dotnet", "swift"}


def purposes_named(text: str) -> frozenset[str]:
    text = text.lower()
    by_tool = {PURPOSE_OF_TOOL[word] for word in re.findall(r"\w+", text) if word in PURPOSE_OF_TOOL}
    return frozenset(by_tool | {purpose for purpose, words in _PURPOSE_WORDS.items() if words.search(text)})


def suites_named(text: str) -> set[str]:
    return {name.lower().replace("end-to-end", "e2e") for name in _SET_APART.findall(text)}


def purposes_of(check: Command) -> frozenset[str]:
    """Return what a check is for. A task such as `make check` or `npm run verify` is taken to do everything."""
    if check.program in PURPOSE_OF_TOOL:
        return frozenset({PURPOSE_OF_TOOL[check.program]})
    named = purposes_named(" ".join([check.program, *check.tasks]))
    if check.runs_tasks:
        return named or (EVERY_PURPOSE if check.tasks or check.program != "make" else frozenset({"build"}))
    return named or frozenset({"build"})


@lru_cache(4096)  # a session runs the same few checks again and again
def answers_for(passed: Command, failed: Command, failed_at: frozenset[str]) -> bool:
    """Return whether a pass shows that another check would now pass.

    `failed_at` is what that one failed to establish.
    """
    if passed.covers(failed):
        return True
    # Two tools are two checks, but a task may be any tool by another name.
    if not (passed.runs_tasks or failed.runs_tasks or passed.program == failed.program) or not passed.runs_all:
        return False
    purposes = purposes_of(passed)
    if failed.program in _TESTS_COMPILE and "test" in purposes:
        purposes |= {"build"}
    if not failed_at <= purposes:
        return False
    its_words = " ".join((failed.program, *failed.arguments))
    parts = {part for task in passed.tasks for part in re.split(r"[:_-]", task) if not purposes_named(part)}
    if any(part not in its_words for part in parts - _WIDENS):  # as `test:unit` has
        return False
    return bool(parts & _WIDENS) or suites_named(its_words) <= suites_named(" ".join(passed.arguments))
