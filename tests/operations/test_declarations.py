"""The adapters keep to the declarations, and leave the store alone."""

import ast
import inspect
import subprocess
import sys

import pytest

from tests.support import CHECKOUT
from totalrecall.cli.main import cli
from totalrecall.contexts.model import Fields, Filters
from totalrecall.mcp.tools import TOOLS
from totalrecall.operations import asking, forgetting, reading, reviewing, searching, sessions, upkeep, writing
from totalrecall.operations.declaring import arguments_of
from totalrecall.sdk import TotalRecall

# Each method with its operation, and how its released signature departs from that.
SDK_METHODS = {
    "store_knowledge": (writing.SaveKnowledge, {}),
    "store_observation": (writing.SaveObservation, {"defaults": {"type": inspect.Parameter.empty}}),
    "store_summary": (writing.SaveSummary, {}),
    "update_memory": (writing.Edit, {"only": ("id", "title", "content", "type", "concepts", "files")}),
    "forget": (forgetting.Forget, {}),
    "forget_many": (forgetting.ForgetMany, {}),
    "search_advanced": (
        searching.KeywordSearch,
        {"without": ("history",), "spelled": {"start": "date_start", "end": "date_end"}, "defaults": {"limit": 50}},
    ),
    "hybrid_search": (searching.Search, {"without": ("mode", "start", "end"), "defaults": {"limit": 10}}),
    "semantic_search": (searching.Search, {"only": ("query", "limit"), "defaults": {"limit": 10}}),
    "backfill_embeddings": (searching.Backfill, {}),
    "get_observations_by_ids": (reading.Open, {}),
    "get_timeline": (reading.Timeline, {"spelled": {"anchor": "anchor_id"}}),
    "list_observations": (reading.ListMemories, {"only": ("limit", "cursor")}),
    "list_summaries": (reading.ListMemories, {"only": ("limit", "cursor"), "defaults": {"limit": 20}}),
    "get_tasks": (sessions.ListTasks, {}),
    "blame": (asking.BlameFile, {}),
    "how": (asking.ListRoutines, {}),
    "get_injections": (reviewing.ListInjections, {}),
    "review_memory": (reviewing.Judge, {}),
    "generate_report": (upkeep.MakeReport, {"spelled": {"start": "start_date", "end": "end_date"}}),
    "consolidate_observations": (upkeep.Consolidate, {}),
}


@pytest.mark.parametrize("method", SDK_METHODS)
def test_the_sdk_takes_each_declared_argument_with_its_default(method):
    operation, variation = SDK_METHODS[method]
    declared = {
        argument.spelled: inspect.Parameter.empty if argument.is_required else argument.default
        for argument in arguments_of(operation, **variation)
    }
    parameters = inspect.signature(getattr(TotalRecall, method)).parameters
    assert {name: given.default for name, given in parameters.items() if name in declared} == declared


def test_the_sdk_passes_on_every_field_of_knowledge(memory):
    given = {
        argument.name: ["one", "two"] if argument.is_list else (argument.about.choices or ["some text"])[0]
        for argument in arguments_of(writing.KnowledgeFields)
    }
    [saved] = memory.get_observations_by_ids([memory.store_knowledge("decision", "Queue", "Jobs go to SQS", **given)])
    assert {name: saved.details.get(name) for name in given} == given


def test_a_variation_cannot_name_an_argument_that_does_not_exist():
    with pytest.raises(TypeError, match="Forget has no argument called sources"):
        arguments_of(forgetting.Forget, without=("sources",))


@pytest.mark.parametrize("adapter", ["cli", "mcp", "sdk", "worker"])
def test_no_adapter_reaches_the_store_through_an_attribute(adapter):
    """import-linter sees only imports."""
    files = list((CHECKOUT / "totalrecall" / adapter).rglob("*.py"))
    reaching = [
        f"{file.name}:{node.lineno}"
        for file in files
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("store", "_store")
    ]
    assert files
    assert reaching == []


def test_help_loads_no_operation():
    script = (
        "import sys; from totalrecall.cli.main import cli; cli(['--help'], standalone_mode=False);"
        "print({'totalrecall.operations', 'apsw', 'pydantic', 'flask', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


@pytest.mark.parametrize(
    ("command", "model", "left_out"),
    [
        ("create", Fields, set()),
        ("update", Fields, set()),
        ("list", Filters, set()),
        ("search", Filters, set()),
    ],
)
def test_the_commands_for_contexts_take_the_fields_of_their_model(command, model, left_out):
    taken = {param.name for param in cli.commands["context"].commands[command].params}
    assert model.model_fields.keys() - taken == left_out


@pytest.mark.parametrize(
    ("name", "model", "left_out"),
    [("create", Fields, {"pinned"}), ("list", Filters, set()), ("search", Filters, set())],
)
def test_the_tools_for_contexts_take_the_fields_of_their_model(name, model, left_out):
    taken = TOOLS[f"rec_context_{name}"].model_json_schema()["properties"]
    assert model.model_fields.keys() - taken.keys() == left_out


def test_a_tool_edits_every_field_of_a_context(tool, memory):
    texts = dict.fromkeys(("name", "content", "category", "description", "repository"), "new")
    fields = texts | {"source": "global", "tags": ["new"], "pinned": True}
    assert fields.keys() == Fields.model_fields.keys()
    tool("rec_context_update", identifier=memory.contexts.create("old", "old").id, fields=fields)
    assert memory.contexts.get("new").model_dump(include=set(fields)) == fields
