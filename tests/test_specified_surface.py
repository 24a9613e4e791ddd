"""The names that the specification fixes. None may ever go missing."""

import re

import click

from totalrecall.cli.main import cli
from totalrecall.mcp.tools import TOOLS
from totalrecall.sdk import TotalRecall

METHODS = """
get_context store_observation store_knowledge store_summary search search_advanced hybrid_search semantic_search
get_recent_observations get_recent_summaries get_observations_by_ids get_timeline get_or_create_session complete_session
store_prompt store_conversation_message get_conversation_messages import_conversation_transcript create_checkpoint
get_checkpoint get_latest_project_checkpoint generate_report get_smart_context initialize_embeddings backfill_embeddings
get_embedding_stats detect_stale_observations consolidate_observations get_decay_stats list_observations list_summaries
get_project close update_memory forget
"""
TOOL_ARGUMENTS = {
    "search": "query project type limit",
    "semantic_search": "query project limit",
    "timeline": "anchor depth_before depth_after",
    "get_observations": "ids",
    "get_context": "project",
    "embedding_stats": "",
    "store_knowledge": "knowledge_type title content project severity alternatives reason context confidence files",
    "save_memory": "project title content type concepts",
    "resume_session": "project session_id",
    "generate_report": "project period",
    "update_memory": "id title content",
    "forget_memory": "id",
    "rec_context_create": "name content source tags category description repository",
    "rec_context_get": "identifier",
    "rec_context_search": "query source type",
    "rec_context_list": "source type",
    "rec_context_delete": "id",
    "rec_context_from_conversation": "name messages source tags",
}
ROUTES = {
    "GET": """
        / /health /events /ws /api/docs /api/docs/openapi.json /api/observations /api/summaries /api/prompts
        /api/context/* /api/search /api/hybrid-search /api/timeline /api/sessions /api/sessions/*/checkpoint
        /api/checkpoint /api/sessions/*/messages /api/session-messages/* /api/projects /api/project-aliases /api/stats/*
        /api/analytics/overview /api/analytics/timeline /api/analytics/types /api/analytics/sessions
        /api/analytics/heatmap /api/concepts /api/report /api/embeddings/stats /api/memories/*
        /api/backup/list /api/retention/preview /api/export
    """,
    "POST": """
        /api/observations /api/observations/batch /api/knowledge /api/memory/save /api/summaries
        /api/embeddings/backfill /api/backup/create /api/backup/restore /api/retention/apply /api/retention/cleanup
        /api/import
    """,
    "PUT": "/api/project-aliases/*",
    "PATCH": "/api/memories/*",
    "DELETE": "/api/memories/*",
}
COMMANDS = """
install context ctx stats help search semantic-search sem observations obs summaries sum add-observation add-obs
add-summary add-sum add-knowledge add-k resume report embeddings emb decay config worker setup uninstall status open
show forget projects mcp-server doctor backup service tray sync import export import-history
"""


def test_sdk_methods():
    assert len(METHODS.split()) == 33 + 2
    assert [name for name in METHODS.split() if not callable(getattr(TotalRecall, name, None))] == []


def test_mcp_tools():
    for name, arguments in TOOL_ARGUMENTS.items():
        assert set(arguments.split()) <= set(TOOLS[name].model_json_schema()["properties"])
        assert "project" not in TOOLS[name].model_json_schema().get("required", [])


def test_routes(app):
    rules = app.url_map.iter_rules()
    served = {(method, re.sub("<[^>]+>", "*", rule.rule)) for rule in rules for method in rule.methods}
    assert {(method, path) for method, paths in ROUTES.items() for path in paths.split()} - served == set()


def test_commands():
    assert [name for name in COMMANDS.split() if not cli.get_command(click.Context(cli), name)] == []
