"""The stored form of each kind of memory."""

import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from totalrecall.errors import InvalidInput
from totalrecall.model.kinds import (
    CommandRun,
    Commit,
    Knowledge,
    Message,
    Observation,
    Plan,
    Prompt,
    Story,
    Summary,
    Todo,
    TodoList,
    details_from,
)

CLASSES = [Observation, CommandRun, Commit, Plan, TodoList, Knowledge, Prompt, Message, Summary, Story]


@given(st.one_of(st.builds(kind, **{field.name: ... for field in dataclasses.fields(kind)}) for kind in CLASSES))
def test_whatever_is_stored_comes_back_the_same(details):
    assert details_from(details.kind, json.loads(json.dumps(details.as_dict()))) == details


def test_lists_and_numbers_are_stored_as_such():
    todos = TodoList(items=(Todo("Round it", "pending"),), originals=((5, 7),))
    assert todos.as_dict() == {
        "form": "todos",
        "items": [{"text": "Round it", "state": "pending"}],
        "originals": [[5, 7]],
    }


def test_an_unknown_form_is_refused():
    with pytest.raises(InvalidInput, match="form"):
        details_from("prompt", {"form": "todos"})


def test_details_cannot_be_changed_in_place():
    with pytest.raises(dataclasses.FrozenInstanceError):
        CommandRun.from_dict({"command": "ls"}).command = "rm"
