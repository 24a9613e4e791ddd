"""The typed details give back the stored form exactly, as its digests are compared between releases."""

import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA
from totalrecall.memory.kinds import KNOWLEDGE_FIELDS, SUMMARY_FIELDS, Check, CommandRun, Summary, details_from

TEXT = st.text("a `:\n", max_size=8)
CHECKS = st.lists(st.builds(Check, TEXT, TEXT), max_size=3).map(tuple)
LISTS = ("alternatives", "passing", "failing", "folded", "platforms")
TEXTS = {*SUMMARY_FIELDS, *KNOWLEDGE_FIELDS, "command", "error", "signature", "narrative", "from_a_later_release"}
STORED = st.fixed_dictionaries(
    {},
    optional=dict.fromkeys(sorted(TEXTS), TEXT)
    | dict.fromkeys(LISTS, st.lists(TEXT, max_size=2))
    | dict.fromkeys(("pinned", "edited"), st.booleans()),
)


@given(st.sampled_from(["observation", "knowledge", "prompt", "message", "summary", "context"]), STORED)
def test_whatever_was_stored_comes_back_the_same(kind, stored):
    assert details_from(kind, stored).as_dict() == stored


@given(TEXT, CHECKS, CHECKS)
def test_a_summary_keeps_its_open_work_apart_from_its_checks(open_work, passing, failing):
    summary = Summary(open_work=open_work, passing=passing, failing=failing)
    read = Summary.from_dict(json.loads(json.dumps(summary.as_dict())))
    assert read.open_work == open_work
    assert list(map(str, read.passing + read.failing)) == list(map(str, passing + failing))


def test_every_detail_of_the_released_sample_has_a_field():
    lines = map(json.loads, (DATA / "releases/0.1.0/export.jsonl").read_bytes().splitlines())
    read = [details_from(m["kind"], m.get("details", {})) for line in lines if (m := line.get("memory"))]
    assert len({type(details) for details in read}) == 8
    assert [details.unknown for details in read if details.unknown] == []


def test_details_cannot_be_changed_in_place():
    with pytest.raises(dataclasses.FrozenInstanceError):
        CommandRun.from_dict({"command": "ls"}).command = "rm"
