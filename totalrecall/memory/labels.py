"""Concepts and a category for a memory, from its own words."""

import re
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath

from totalrecall.language.prefilters import Prefiltered

MAX_CONCEPTS = 6

_CATEGORIES = {
    category: re.compile(words)
    for category, words in {
        "security": r"security|vulnerab\w+|auth|oauth|xss|csrf|encrypt\w*|permissions?|cve",
        "testing": r"tests?|testing|pytest|unittest|jest|vitest|spec|coverage|fixtures?",
        "debugging": r"fix\w*|bugs?|debug\w*|errors?|crash\w*|traceback|regression|fail\w*",
        "docs": r"docs?|documentation|readme|changelog|md|rst",
        "config": r"config\w*|settings|env|toml|ya?ml|ini|docker\w*|ci|install\w*",
        "refactoring": r"refactor\w*|renam\w+|extract\w*|simplif\w+|cleanup",
        "architecture": r"architecture|design|schema|migrations?|decision|constraint",
        "feature-dev": r"add(?:s|ed)?|implement\w*|features?|creat\w+|edited",
    }.items()
}
_WORD = re.compile("[a-z]{2,30}")
_DEFINITION = Prefiltered(r"\b(?:def|class|function|fn|func|interface|struct|enum|trait) +(\w{3,40})\b")
_ERROR_NAME = Prefiltered(r"\b([A-Z]\w{2,40}(?:Error|Exception)|E[A-Z]{4,12}(?=:)|TS\d{4}|E\d{4})\b")
_SAYS_NOTHING = {"index", "main", "init", "mod", "lib", "src", "app", "utils", "tmp", "home"}


@lru_cache(4096)
def _categories_of(word: str) -> list[str]:
    return [category for category, words in _CATEGORIES.items() if words.fullmatch(word)]


def categorise(texts: tuple[str, ...]) -> str:
    words = _WORD.findall(" ".join(texts).lower().replace("clean up", "cleanup"))
    hits = list(chain.from_iterable(map(_categories_of, words)))
    return max(_CATEGORIES, key=hits.count) if hits else "general"


def _module_at(path: str) -> str:
    return PurePosixPath(path).stem.strip("_.").removeprefix("test_")


def concepts_of(text: str, paths: list[str], program: str = "") -> list[str]:
    """Return what a reader would file this under: the program, the errors, the definitions and the modules."""
    found = [program, *_ERROR_NAME.findall(text), *_DEFINITION.findall(text), *map(_module_at, paths[:3])]
    named = (name for name in found if len(name) > 1 and name.lower() not in _SAYS_NOTHING)
    return list(dict.fromkeys(named))[:MAX_CONCEPTS]
