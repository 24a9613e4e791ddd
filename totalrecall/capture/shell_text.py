"""Text that a command line hands to one of its steps by way of a variable, a file or standard input."""

import re

from totalrecall.capture.shell_places import PlacedStep

_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_FILE_SHOWN = re.compile(r"""\$\((?:cat |< ?)["']?([^"'()]+)["']?\)""")


def text_of_word(word: str, steps: list[PlacedStep]) -> str:
    """Return the text that a shell word stands for.

    `steps` end with the one that has the word. Empty if the line does not show the text.
    """
    if variable := _VARIABLE.fullmatch(word):
        values = [value for placed in steps for name, value in placed.step.assignments if name == variable[1]]
        word = values[-1] if values else ""
    if shown := _FILE_SHOWN.fullmatch(word):
        return text_of_file(shown[1], steps)
    return "" if word.startswith("$(") else word


def text_of_file(path: str, steps: list[PlacedStep]) -> str:
    if path in ("-", "/dev/stdin"):
        piped = [placed for placed in steps[-2:-1] if placed.command.program in ("cat", "echo", "printf")]
        return steps[-1].step.here_document or (_printed(piped[0]) if piped else "")
    for placed in reversed(steps):
        if any(redirection.writes and redirection.target == path for redirection in placed.step.redirections):
            return _printed(placed)
    return ""


def _printed(placed: PlacedStep) -> str:
    program, words = placed.command.program, placed.command.operands
    if program == "printf":
        return "\n".join(words[1:] or words).replace("\\n", "\n")
    return " ".join(words) if program == "echo" else placed.step.here_document or ""
