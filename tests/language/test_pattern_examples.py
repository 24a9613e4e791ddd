"""The examples in the comment above a wording pattern are true of it."""

import importlib
import re

import pytest

from tests.support import CHECKOUT

COMMENTED = re.compile(r'^# Matches (".+"), but not (".+?")\.?\n(\w+) = ', re.MULTILINE)


def examples():
    for file in sorted((CHECKOUT / "totalrecall").rglob("*.py")):
        module = ".".join(file.relative_to(CHECKOUT).with_suffix("").parts)
        for passing, failing, name in COMMENTED.findall(file.read_text(encoding="utf-8")):
            yield pytest.param(module, name, passing, failing, id=f"{file.stem}.{name}")


@pytest.mark.parametrize(("module", "name", "passing", "failing"), list(examples()))
def test_a_pattern_matches_its_passing_examples_and_no_failing_one(module, name, passing, failing):
    pattern = getattr(importlib.import_module(module), name)
    # A pattern is used on a whole text, at its start, or anywhere in it.
    ways = [getattr(pattern, way) for way in ("fullmatch", "match", "search") if hasattr(pattern, way)]
    good, bad = (re.findall(r'"([^"]+)"', texts) for texts in (passing, failing))
    assert any(all(map(way, good)) and not any(map(way, bad)) for way in ways)
