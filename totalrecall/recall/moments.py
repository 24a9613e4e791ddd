"""The moments at which an assistant is told something."""

from contextlib import suppress

from totalrecall.capture.checkout import Checkout
from totalrecall.capture.projects import ProjectDirectory
from totalrecall.errors import StoreUnavailable
from totalrecall.events import Event, SessionStarted, SubagentStarted
from totalrecall.recall.briefing import Briefing, Reader
from totalrecall.records import UNKNOWN_PROJECT
from totalrecall.settings import Config
from totalrecall.store import Store


class Moments:
    def __init__(self, store: Store, projects: ProjectDirectory, briefing: Briefing, config: Config) -> None:
        self._store = store
        self._projects = projects
        self._briefing = briefing
        self._config = config

    def respond(self, event: Event, checkout: Checkout, project: str, warnings: list[str]) -> str:
        settings = self._config.settings
        if not isinstance(event.action, SessionStarted | SubagentStarted) or not settings.recall_at_start:
            return ""
        reader = self._reader(event, checkout, project)
        for_subagent = isinstance(event.action, SubagentStarted)
        block = self._briefing.compose(
            reader, settings.context_tokens, [] if for_subagent else warnings, knowledge_only=for_subagent
        )
        text = block.render()
        if text and reader.session_id:
            with suppress(StoreUnavailable):  # the answer matters more than its record
                trigger = "subagent" if for_subagent else "start"
                self._store.injections.add(reader.session_id, event.agent, trigger, event.at, text, block.scores)
        return text

    def _reader(self, event: Event, checkout: Checkout, named: str) -> Reader:
        session = self._store.sessions.with_key(event.session)
        if session:
            project = self._store.projects.get(session.project_id)
        else:  # capture is paused, or behind
            project = self._projects.find(named) if named else self._projects.recognise(checkout)
        return Reader(
            project_id=project.id if project else UNKNOWN_PROJECT,
            project=project.name if project else self._projects.name_of(checkout.root),
            root=checkout.root,
            branch=checkout.branch,
            session_id=session.id if session else None,
            compacted=isinstance(event.action, SessionStarted) and event.action.compacted,
        )
