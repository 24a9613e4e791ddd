"""The names of code and of files in a text, and which of them a commit's tree still has."""

import hashlib
import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from totalrecall.repository.git import Git

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")  # a changelog names what is long gone
_WORD = re.compile(r"[A-Za-z_]\w{5,80}", re.ASCII)
# Matches "cart_total" and "cartTotal", but not "Carriage".
_COMPOUND = re.compile(r"[a-z\d]_[A-Za-z]|[A-Z]_[A-Z]|[a-z\d][A-Z]")
# Matches "shop/cart.py", but not "shop/cart".
_PATH = re.compile(r"(?<![\w./@-])(?:\./)?((?:[\w.@-]{1,80}/){0,20}[\w.-]{0,80}\w\.[A-Za-z]\w{0,7})(?![\w/])")
_LINES_AT_ONCE = 5000


def identifiers_in(text: str) -> set[str]:
    """Return the identifiers of several words. One word is as often English."""
    return {word for word in set(_WORD.findall(text)) if _COMPOUND.search(word)}


def names_in(text: str) -> set[str]:
    return identifiers_in(text) | set(_PATH.findall(text))


def names_of_file(path: str) -> set[str]:
    return {path, posixpath.basename(path)}


def is_code(path: str) -> bool:
    return not path.endswith(_PROSE)


@lru_cache(maxsize=16_384)
def digest_of_name(name: str) -> int:
    """Return the number under which a removed name is stored. What a commit removed may be a secret."""
    return int.from_bytes(hashlib.blake2s(name.encode(errors="replace"), digest_size=8).digest(), signed=True)


def still_there(git: Git, commit: str, names: Iterable[str]) -> set[str]:
    """Return those of some names that a commit's tree has: as a file, as the end of a path, or in any code."""
    if not (wanted := set(names)):
        return set()
    paths = [path.split("/") for path in git.text("ls-tree", "-r", "-z", "--name-only", commit).split("\0")]
    found = wanted & {"/".join(parts[start:]) for parts in paths for start in range(len(parts))}
    # Git looks for many words far more slowly than we can look through all lines.
    code = [f":(exclude)*{ending}" for ending in _PROSE]
    lines = git.lines("--no-literal-pathspecs", "grep", "-I", "-h", "-e", "", commit, "--", *code, fine=(0, 1))
    while text := "".join(islice(lines, _LINES_AT_ONCE)):
        found |= wanted.intersection(_WORD.findall(text))
    return found
