"""Whatever can be edited through one adapter can be edited through each."""

from dataclasses import asdict

import pytest

from tests.support import cli
from totalrecall import InvalidInput
from totalrecall.model.kinds import KNOWLEDGE_FIELDS, SUMMARY_FIELDS
from totalrecall.operations.declaring import arguments_of, field_names
from totalrecall.operations.writing import Edit, KnowledgeFields, ObservationFields, SummaryFields

EDITABLE = {argument.name: argument for argument in arguments_of(Edit, without=("id",))}


def as_flags(name, value):
    if name == "pinned":
        return ["--pin" if value else "--unpin"]
    return [f"--{name.replace('_', '-')}", ",".join(value) if isinstance(value, list) else value]


@pytest.fixture(params=["sdk", "mcp", "rest", "cli"])
def edit(request, memory, tool):
    def through_rest(id, name, value):
        response = request.getfixturevalue("api").patch(f"/api/memories/{id}", json={name: value})
        assert response.status_code == 200, response.json

    return {
        "sdk": lambda id, name, value: memory.update_memory(id, **{name: value}),
        "mcp": lambda id, name, value: tool("update_memory", id=id, **{name: value}),
        "rest": through_rest,
        "cli": lambda id, name, value: cli("update", id, *as_flags(name, value)),
    }[request.param]


def memory_with(memory, name):
    if name in field_names(SummaryFields):
        return memory.store_summary(request=f"Look at the {name}", notes="Nothing else")
    if name in (*field_names(ObservationFields), "type"):
        return memory.store_observation("note", f"About the {name}", "The index was missing")
    return memory.store_knowledge("heuristic", f"About the {name}", f"Mind the {name}")


def stored(memory, id, name):
    entry = asdict(memory.get_observations_by_ids([id])[0])
    return (entry["details"] | entry | {"files": entry["files_read"]}).get(name)


def new_value(argument):
    if argument.type is bool:
        return True
    if argument.is_list:
        return ["shop/one.py", "shop/two.py"]
    return argument.about.choices[-1] if argument.about.choices else "changed"


def test_every_field_can_be_edited(edit, memory):
    for name, argument in EDITABLE.items():
        id, value = memory_with(memory, name), new_value(argument)
        assert stored(memory, id, name) != value, name
        edit(id, name, value)
        assert stored(memory, id, name) == value, name


def test_every_field_of_knowledge_can_be_cleared(edit, memory):
    id = memory_with(memory, "queue")
    for name in (*KNOWLEDGE_FIELDS, "pinned"):
        value = new_value(EDITABLE[name])
        memory.update_memory(id, **{name: value})
        edit(id, name, type(value)())
        assert not stored(memory, id, name), name


def test_the_declaration_has_all_that_the_core_can_edit(core, memory):
    taken = set()
    for id in (memory_with(memory, name) for name in ("reason", "facts", "notes")):
        with pytest.raises(InvalidInput) as refusal:
            core.editing.update(id, {})
        taken |= set(str(refusal.value).partition("takes changes to ")[2].rstrip(".").split(", "))
    assert taken == set(EDITABLE)
    assert (field_names(KnowledgeFields), field_names(SummaryFields)) == (list(KNOWLEDGE_FIELDS), list(SUMMARY_FIELDS))


def test_a_field_that_does_not_exist_is_refused_by_name(memory, tool, api):
    id = memory_with(memory, "queue")
    with pytest.raises(InvalidInput, match="colour"):
        memory.update_memory(id, colour="red")
    with pytest.raises(InvalidInput, match="colour"):
        tool("update_memory", id=id, colour="red")
    assert api.patch(f"/api/memories/{id}", json={"colour": "red"}).json["error"].startswith("colour")
    assert "--colour" in cli("update", id, "--colour", "red", status=2)
