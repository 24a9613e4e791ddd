"""Commands that save, correct and forget."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from totalrecall.cli.common import (
    MEMORY_ID,
    confirm,
    has_terminal,
    json_option,
    open_core,
    print_json,
    project_option,
    project_reference,
    say,
    split_commas,
    text_argument,
    yes_option,
)

if TYPE_CHECKING:
    from totalrecall.memory.records import Saved


def _paths(files: str | None) -> list[str]:
    """A path that exists from here means that file; any other is taken from the project's root."""
    return [os.path.abspath(path) if os.path.exists(path) else path for path in split_commas(files)]


def _report(saved: Saved, as_json: bool) -> None:
    from totalrecall.sdk.results import Entry

    if as_json:
        print_json(vars(saved) | {"conflicts": list(map(Entry.of, saved.conflicts))})
    else:
        say(saved.describe(f"If it replaces that, run: totalrecall review keep {saved.id}"))


@click.command("add-knowledge")
@click.argument("type")
@click.argument("title")
@click.argument("content")
@click.option("--reason", help="Why it was decided or rejected.")
@click.option("--alternatives", metavar="A,B", help="What else was considered.")
@click.option("--severity", metavar="hard|soft", help="Of a constraint.")
@click.option("--context", help="When a heuristic applies.")
@click.option("--confidence", metavar="high|medium|low", help="In a heuristic.")
@click.option("--concepts", metavar="A,B", help="Tags.")
@click.option("--files", metavar="A,B", help="The files that it is about.")
@click.option("--supersedes", type=MEMORY_ID, metavar="ID", help="Retire this entry.")
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@project_option
@json_option
def add_knowledge(
    type: str,
    title: str,
    content: str,
    alternatives: str | None,
    concepts: str | None,
    files: str | None,
    supersedes: int | None,
    everywhere: bool,
    project: str | None,
    as_json: bool,
    **metadata: str | None,
) -> None:
    """Save a constraint, decision, heuristic or rejected idea.

    TYPE is constraint, decision, heuristic or rejected. A CONTENT of - reads standard input.
    """
    core = open_core()
    saved = core.save.knowledge(
        project_reference(core, project),
        knowledge_type=type,
        title=title,
        content=text_argument(content),
        metadata={**metadata, "alternatives": split_commas(alternatives)},
        concepts=split_commas(concepts),
        files=_paths(files),
        supersedes=supersedes,
        scope="global" if everywhere else "project",
    )
    _report(saved, as_json)


@click.command("add-observation")
@click.argument("title")
@click.argument("content")
@click.option("--type", default="manual", show_default=True)
@click.option("--concepts", metavar="A,B", help="Tags.")
@click.option("--files", metavar="A,B", help="The files that it is about.")
@project_option
@json_option
def add_observation(
    title: str, content: str, type: str, concepts: str | None, files: str | None, project: str | None, as_json: bool
) -> None:
    """Save a note. A CONTENT of - reads standard input."""
    core = open_core()
    saved = core.save.observation(
        project_reference(core, project),
        type=type,
        title=title,
        content=text_argument(content),
        concepts=split_commas(concepts),
        files=_paths(files),
    )
    _report(saved, as_json)


@click.command("add-summary")
@click.argument("content")
@project_option
@json_option
def add_summary(content: str, project: str | None, as_json: bool) -> None:
    """Save a summary of what was learned."""
    core = open_core()
    _report(core.save.summary(project_reference(core, project), {"learned": text_argument(content)}), as_json)


@click.command()
@click.argument("id", type=MEMORY_ID)
@click.option("--title")
@click.option("--content", help="Use - to read standard input.")
@click.option("--type")
@click.option("--reason")
@click.option("--severity", metavar="hard|soft")
@click.option("--confidence", metavar="high|medium|low")
@click.option("--concepts", metavar="A,B")
@click.option("--files", metavar="A,B")
@json_option
def update(
    id: int, content: str | None, concepts: str | None, files: str | None, as_json: bool, **text: str | None
) -> None:
    """Correct a memory."""
    from totalrecall.sdk.results import Entry

    changes = {
        "content": content and text_argument(content),
        "concepts": None if concepts is None else split_commas(concepts),
        "files": None if files is None else _paths(files),
    }
    memory = open_core().editing.update(id, text | changes)
    if as_json:
        print_json(Entry.of(memory))
    else:
        say(f"Updated #{memory.id}.")


@click.command()
@click.argument("id", type=MEMORY_ID)
@click.option("--with-sources", is_flag=True, help="Also forget the messages that it came from.")
@yes_option
@json_option
def forget(id: int, with_sources: bool, yes: bool, as_json: bool) -> None:
    """Erase a memory, and everything made from it."""
    from totalrecall.recall.pages import heading

    core = open_core()
    memory = core.store.memories.require(id)
    confirm(f"Forget {heading(memory)}?", yes)
    if not yes and not with_sources and has_terminal() and (sources := core.forgetting.sources_of(memory)):
        say("\n".join(f"  {heading(source)}" for source in sources))
        with_sources = click.confirm("These hold it too. Forget them as well?", default=True)
    forgotten = core.forgetting.forget(id, with_sources=with_sources)
    if as_json:
        print_json(forgotten)
    else:
        say(forgotten.describe())
        for source in forgotten.sources:
            say(f"  totalrecall forget {source}")


COMMANDS = [add_knowledge, add_observation, add_summary, update, forget]
