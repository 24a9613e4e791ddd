"""What `setup` shows of the history that it found."""

import os
import re
from dataclasses import dataclass

from totalrecall.capture.survey import Glance
from totalrecall.capture.transcripts import past_checkout_at
from totalrecall.core import Core
from totalrecall.language.words import specific_words
from totalrecall.model.records import Project, Scope
from totalrecall.operations.briefing import Brief

_EVERY = -1
_TITLES_TRIED = 10
_PLAIN_WORDS = re.compile(r"\w+(?:[ -]\w+){0,6}")  # which any shell takes between quotes


@dataclass(frozen=True)
class FirstLook:
    sessions: int
    projects: int
    gone_folders: int  # whose project only the whole of their transcripts can tell
    project: str  # that of the briefing and the query
    is_here: bool
    briefing: str
    query: str


def first_look(core: Core, folder: str, waiting: list[Glance]) -> FirstLook | None:
    """Describe the project around the folder, or else the last one worked on. None without any session."""
    if not (sessions := core.store.sessions.recent(None, _EVERY)):
        return None
    ids = [session.project_id for session in sessions]
    here = core.projects.find(folder)
    project = here if here and here.id in ids else core.store.projects.get(ids[0])
    if project is None:
        return None
    projects: set[int | str] = set(ids)
    gone = set()
    for checkout in map(past_checkout_at, {glance.folder for glance in waiting if glance.folder}):
        if known := core.projects.recognise(checkout):
            projects.add(known.id)
        elif os.path.isdir(checkout.root):
            projects.add(checkout.remote() or checkout.main_folder)
        else:
            gone.add(checkout.root)
    keys = {session.key for session in sessions} | {glance.session for glance in waiting if glance.session}
    briefing = Brief(project=folder if project is here else project.name).run(core).render()
    query = _query_from(core, project)
    return FirstLook(len(keys), len(projects), len(gone), project.name, project is here, briefing, query)


def _query_from(core: Core, project: Project) -> str:
    """Return an example query: the opening words of a recent title that name the most."""
    summaries = core.store.memories.summaries(Scope(project_id=project.id), _TITLES_TRIED)
    openings = [found[0].lower() for summary in summaries if (found := _PLAIN_WORDS.match(summary.title))]
    return max(openings, key=lambda opening: len(specific_words(opening)), default="")
