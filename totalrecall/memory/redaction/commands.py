"""Secrets that a shell command gives away: what it feeds into a secret's place, and what it is run to print."""

import re
from collections.abc import Iterator
from itertools import islice

from totalrecall.language.commands import Command
from totalrecall.language.prefilters import Prefilter
from totalrecall.language.secret_files import is_secret_file
from totalrecall.language.secret_names import sensitivity_of
from totalrecall.language.shell import Step, read_steps
from totalrecall.memory.redaction.values import Span, is_stand_in, looks_chosen, looks_random

SIGN_OF_FEEDING = Prefilter(r"(?:echo|printf|cat|tee|Content)\b[^\n]*[|>]|<<")
_FEEDING = re.compile(r"(?<![\w-])(?:echo|printf|cat|tee)\s|^.*<<", re.MULTILINE)
_LONGEST_LINE = 4000
_MOST_LINES = 50
_WRITES_ITS_WORDS = ("echo", "printf")
# A word of a command that names a store of secrets, or asks for one: `secretsmanager`, `print-access-token`.
_OF_SECRETS = re.compile(
    r"(?i)(?:^|[-_:.])(?:secrets?(?:manager)?|(?:key)?vault|passwords?|passwd|token|credentials?|keys|decrypt(?:ion)?)(?:$|[-_:.])"
)
_PASSWORD_MANAGERS = {"op", "pass", "gopass", "bw", "lpass", "keyring", "pwgen", "sops", "keepassxc-cli", "chpasswd"}
_ABOUT_THE_STORE = {"list", "ls", "delete", "rm", "describe", "--help", "-h", "--version", "install", "add", "scan"}
_SETTING = re.compile(r"""(?m)^[+ ]?(?:export )?[\w.-]+ ?[=:] ?["']?(?P<value>[^\n]*?)["']?,?\r?$""")
_FIELD = re.compile(r"""(?im)\b(?:value|secret_?string|plaintext|data)["']?(?::|\s{2}) *["']?(?P<value>[^\s"']+)""")
_PUBLIC = re.compile(
    r"\d{4}-\d\d-|[0-9a-f]{8}-[0-9a-f]{4}-|[a-z+]+://|arn:|[a-z-]*\d+\.\d[\w.-]*$|[\w.~-]*/[\w./-]*[a-z]{4}[a-z./_-]*$"
)
_WORD = re.compile(r"""[^\s"'`,]+""")


def fed_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Find the values that are piped or redirected into a secret's name, store or file."""
    read_until = 0
    for start in islice((found.start() for found in _FEEDING.finditer(text)), _MOST_LINES):
        if start < read_until:
            continue
        first_line = text[start : start + _LONGEST_LINE].partition("\n")[0]
        read_until = start + len(first_line)
        is_longer = "<<" in first_line or first_line.endswith("\\") or any(first_line.count(sign) % 2 for sign in "'\"")
        line = text[start : start + _LONGEST_LINE] if is_longer else first_line.partition("`")[0]
        for value in _fed_in(read_steps(line)):
            yield from ((start + found.start(), start + found.end()) for found in re.finditer(re.escape(value), line))


def _fed_in(steps: tuple[Step, ...]) -> Iterator[str]:
    for place, step in enumerate(steps):
        given = [step.here_document or "", *(to.target for to in step.redirections if to.operator == "<<<")]
        if step.program in _WRITES_ITS_WORDS:
            words = [word for word in step.arguments if word not in ("-n", "-e", "--") and not word.startswith("%s")]
            given.append(" ".join(words).replace("\\n", "\n"))
        last = next((later for later in range(place, len(steps)) if not steps[later].is_piped), place)
        if any(given) and any(map(_takes_a_secret, steps[place : last + 1])):
            yield from values_of_secret_file("\n".join(given))


def _takes_a_secret(step: Step) -> bool:
    command = Command.of(step)
    files = [to.target for to in step.redirections if to.writes] + (
        command.operands if command.program == "tee" else []
    )
    return any(map(is_secret_file, files)) or _deals_in_secrets(command)


def _deals_in_secrets(command: Command) -> bool:
    """Return whether a command's own words name a secret or a store of them. One that reads or runs code does not."""
    if (
        command.program in (*_WRITES_ITS_WORDS, "git", "cd", "ls", "find", "mkdir")
        or command.is_check
        or command.shows_files
    ):
        return False
    names = [word for word in (command.program, *command.arguments) if re.fullmatch(r"[\w:-]+", word)]
    names_one = any(word.isupper() and sensitivity_of(word) in ("password", "secret") for word in names)
    return command.program in _PASSWORD_MANAGERS or names_one or any(map(_OF_SECRETS.search, names))


def values_of_secret_file(text: str) -> list[str]:
    """Return the values in a text of secrets: each line that is one word, and each setting that is no plain word."""
    lines = [line.strip().strip("\"'") for line in text.splitlines()]
    alone = [line for line in lines if " " not in line and not (_SETTING.fullmatch(line) and not looks_random(line))]
    alone = [line for line in alone if not re.match(r"(?:[A-Z][A-Z\d_]*|[@/][\w./:-]+)=.|#|\W*$", line)]
    settings = [found["value"] for found in _SETTING.finditer(text) if looks_chosen(found["value"])]
    return [value for value in alone + settings if len(value) > 3 and not (is_stand_in(value) or _is_public(value))]


def printed_secrets(line: str, output: str) -> list[str]:
    """Return the secrets in the output of a command line, if its job is to print one."""
    steps = read_steps(line)
    if not any(_prints_a_secret(step) for step in steps):
        return []
    fields = [found["value"] for found in _FIELD.finditer(output)]
    words = [word.rstrip(".:;") for word in _WORD.findall(output)]
    # Among other text, a name such as `prod-db2` is as mixed as a password is, but the command line has it too.
    generated = [word for word in words if looks_random(word) and not _is_public(word)]
    lines = values_of_secret_file(output) if len(steps) == 1 or output.strip().count("\n") < len(steps) else []
    found = [*lines, *fields, *(word for word in generated if "=" not in word.rstrip("=") or not word[0].isupper())]
    return [value for value in found if len(value) > 3 and not is_stand_in(value) and value not in line]


def _prints_a_secret(step: Step) -> bool:
    command = Command.of(step)
    if any(to.writes for to in step.redirections):
        return False
    if command.program in (*_WRITES_ITS_WORDS, "Write-Output", "Write-Host") or step.program.startswith("$env:"):
        names = re.findall(r"\$(?:env:|\{)?(\w+)(?![\w:]*\+)", " ".join(step.typed))
        return any(sensitivity_of(name) in ("password", "secret") for name in names) or any(
            _prints_a_secret(inner) for inner in step.substitutions
        )
    if command.shows_files or command.program in ("base64", "Get-Content"):
        return any(map(is_secret_file, command.operands[-1:] if command.program != "cat" else command.operands))
    if command.program in ("ssh", "sh", "bash", "docker", "kubectl") and len(step.arguments) > 1:
        # They run the rest of their words, or their last one, as a command.
        rest = next((step.typed[at:] for at, word in enumerate(step.typed) if word in ("cat", "echo")), ())
        if any(map(_prints_a_secret, read_steps(" ".join(rest) or step.arguments[-1]))):
            return True
    if (command.program, *command.operands[:1]) == ("openssl", "rand"):
        return True
    return _deals_in_secrets(command) and _ABOUT_THE_STORE.isdisjoint(command.arguments)


def _is_public(word: str) -> bool:
    """Return whether a word is a time, an id, an address, a path or a versioned name, as stand beside secrets."""
    return bool(_PUBLIC.match(word))
