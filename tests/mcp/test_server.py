"""The official client against the real server process."""

import json
import os
import subprocess
import time

import anyio
import psutil
import pytest
from filelock import FileLock
from mcp import Client, StdioServerParameters
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.support import eventually, running
from totalrecall.editors.kit.base import mcp_entry
from totalrecall.service.control import WorkerControl

DECISION = {"knowledge_type": "decision", "title": "Office", "content": "Łódź ở đây", "alternatives": ["Kraków"]}


@pytest.fixture
def talk(home, shop):
    def run(conversation):
        async def connected():
            environment = dict(os.environ) | {"PYTHONIOENCODING": "cp1252"}
            async with Client(StdioServerParameters(**mcp_entry(home) | {"env": environment}, cwd=shop)) as client:
                return await conversation(client)

        return anyio.run(connected)

    return run


async def save_and_find(client):
    calls = [("store_knowledge", DECISION), ("search", {"query": "office"}), ("get_observations", {"ids": [1]})]
    results = [await client.call_tool(*call) for call in calls]
    assert [(result.is_error, result.structured_content) for result in results] == [(False, None)] * 3
    return [result.content[0].text for result in results]


def test_a_decision_is_saved_and_found_and_the_worker_started(talk, home):
    saved, found, opened = talk(save_and_find)
    assert saved == "Saved as #1."
    assert '#1 decision, today, "Office"\n> Łódź ở đây' in found
    assert "Alternatives: Kraków" in opened
    assert WorkerControl(home).is_alive


def test_it_answers_by_keyword_and_leaves_a_stopped_worker_stopped(talk, home, no_worker, model):
    assert "> Also considered: Kraków\nFound by keyword only." in talk(save_and_find)[1]
    assert not WorkerControl(home).is_alive


@pytest.mark.parametrize("worker_state", ["worker", "no_worker"])
def test_failures_set_is_error_and_name_the_cause(talk, request, worker_state):
    request.getfixturevalue(worker_state)
    calls = {
        "query": ("search", {}),
        "500": ("save_memory", {"title": "x" * 501, "content": "c"}),
        "100 KB": ("save_memory", {"title": "x", "content": "c" * 200_000}),
        "#9": ("forget_memory", {"id": 9}),
        "no tool": ("nonsense", {}),
    }

    async def conversation(client):
        return {cause: await client.call_tool(*call) for cause, call in calls.items()}

    for cause, result in talk(conversation).items():
        assert result.is_error
        assert cause in result.content[0].text


def test_tools_are_annotated_and_the_server_gives_instructions(talk):
    async def conversation(client):
        return client.instructions, {tool.name: tool for tool in (await client.list_tools()).tools}

    instructions, tools = talk(conversation)
    assert 0 < len(instructions.encode()) < 2000
    assert tools["search"].annotations.read_only_hint
    assert tools["search"].meta == {"anthropic/alwaysLoad": True}
    assert not tools["store_knowledge"].annotations.destructive_hint
    assert tools["forget_memory"].annotations.destructive_hint
    assert all(tool.description and tool.annotations.open_world_hint is False for tool in tools.values())


def test_each_context_is_a_prompt(talk, memory):
    memory.contexts.create("code review", "# Global", source="global")
    memory.contexts.create("code review", "# Review\r\nCheck the tests", description="Our checklist")

    async def conversation(client):
        return (await client.list_prompts()).prompts, await client.get_prompt("code-review")

    listed, got = talk(conversation)
    assert (len(listed), got.description) == (3, "Our checklist")
    assert got.messages[0].content.text == "# Review\r\nCheck the tests"
    assert memory.contexts.stats_of("code review").platforms == ["mcp"]


@pytest.mark.linux
def test_one_server_goes_on_while_the_worker_stops_and_starts(talk, worker):
    async def conversation(client):
        await client.call_tool("store_knowledge", DECISION)
        found = []
        for change in (worker.stop, worker.start, lambda: None):
            change()
            found.append((await client.call_tool("search", {"query": "office"})).content[0].text)
            servers = [one for one in psutil.Process().children(recursive=True) if "mcp-server" in one.cmdline()]
            found.append(any("pydantic" in area.path for one in servers for area in one.memory_maps()))
        return found

    found = talk(conversation)
    assert all("Łódź ở đây" in text for text in found[::2])
    assert (found[1], found[5]) == (True, False)  # it holds the product only while it must answer alone


def test_the_tool_list_is_small(talk):
    async def conversation(client):
        return (await client.list_tools()).tools

    listed = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in talk(conversation)]
    assert len(json.dumps(listed)) // 4 <= 3800


@pytest.mark.slow
@pytest.mark.posix
def test_a_save_that_a_stalled_worker_took_is_not_made_twice(talk, worker, memory):
    async def conversation(client):
        stalled = psutil.Process(worker.address().pid)
        stalled.suspend()
        try:
            return await client.call_tool("rec_context_create", {"name": "steps", "content": "Tag it"})
        finally:
            stalled.resume()

    result = talk(conversation)
    assert (result.is_error, "may still do this" in result.content[0].text) == (True, True)
    eventually(memory.contexts.list)
    assert len(memory.contexts.list()) == 1


def test_a_probe_that_the_client_gave_up_on_is_answered_before_the_handshake(home):
    @Request.application
    def slow_to_start(request):
        message = json.loads(json.loads(request.data)["lines"][-1])
        time.sleep(0.3 if message["method"] == "server/discover" else 0)
        return Response(f"{message['id']}\n")

    home.create()
    WorkerControl(home).ensure_token()
    entry = mcp_entry(home)
    lines = '{"id": 1, "method": "server/discover"}\n{"id": 2, "method": "initialize"}\n'
    with FileLock(home.worker_lock), running(make_server("127.0.0.1", 0, slow_to_start, threaded=True)) as worker:
        home.worker_address.write_text(f"127.0.0.1 {worker.port} 0\n")
        done = subprocess.run([entry["command"], *entry["args"]], input=lines, capture_output=True, text=True)
    assert done.stdout.split() == ["1", "2"]
