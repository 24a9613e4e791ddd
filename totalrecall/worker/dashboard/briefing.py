"""What the briefing view shows: the text, where it comes from, and what it does not say in full."""

from flask import Response
from flask_openapi3.blueprint import APIBlueprint

from totalrecall.language.text import CHARACTERS_PER_TOKEN, estimate_tokens
from totalrecall.model.records import CUT_CONTEXT, CUT_KNOWLEDGE, Memory
from totalrecall.operations.briefing import Brief
from totalrecall.operations.projects import ListProjects
from totalrecall.operations.reading import look_at
from totalrecall.operations.results import MAX_TOKENS, Cut
from totalrecall.operations.sessions import ListSessions
from totalrecall.worker.api.common import InProject, respond
from totalrecall.worker.dashboard.memories import list_entry
from totalrecall.worker.state import core

_LEFT_OUT_SHOWN = 50

api = APIBlueprint("ui_briefing", __name__, url_prefix="/ui", doc_ui=False)


def _reason(memory: Memory, cut: Cut) -> str:
    if cut == "in_instructions":
        return "The repository's CLAUDE.md or AGENTS.md says it already."
    if cut == "too_long":
        return CUT_CONTEXT if memory.kind == "context" else CUT_KNOWLEDGE
    return "There is no room for all of its lines." if cut == "no_room_for_all" else "There is no room for it."


@api.get("/briefing")
def briefing(query: InProject) -> Response:
    """With no project, that of the latest session."""
    core().catch_up()
    names = [latest.session.project for latest in ListSessions(limit=1).run(core())]
    names += [project.name for project in ListProjects().run(core())]
    project = query.project or next(iter(names), "any")
    block = Brief(project=project).run(core())
    text = block.render()
    told = look_at(*block.scores).run(core())
    left_out = [memory_id for memory_id in block.cuts if memory_id not in block.scores]
    # Contexts are placed last, and each was pinned on purpose, so the end of a long list is shown too.
    shown = dict.fromkeys(left_out[:_LEFT_OUT_SHOWN] + left_out[-_LEFT_OUT_SHOWN:])
    cut = [memory for memory in told if memory.id in block.cuts] + look_at(*shown).run(core())
    cut.sort(key=lambda memory: memory.kind != "context")
    return respond(
        {
            "is_on": core().config.settings.recall_at_start,
            "project": project,
            "text": text,
            "bytes": len(text.encode()),
            "tokens": estimate_tokens(text),
            "budget": block.capacity // CHARACTERS_PER_TOKEN,
            "most_tokens": MAX_TOKENS,
            "memories": list(map(list_entry, told)),
            "cuts": [{"memory": list_entry(m), "reason": _reason(m, block.cuts[m.id])} for m in cut],
            "more_cuts": len(left_out) - len(shown),
        }
    )
