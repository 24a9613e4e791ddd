"""The SDK's methods that read by id, by time and page by page."""

from collections.abc import Iterable

from totalrecall.model.records import OBSERVATIONS
from totalrecall.operations.briefing import ChooseContext
from totalrecall.operations.reading import ListMemories, Open, Page, Timeline
from totalrecall.sdk.base import Connected
from totalrecall.sdk.results import Context, Observation, Prompt, SearchResult, SmartContext, Summary


class Reading(Connected):
    def get_context(self) -> Context:
        """Return the last 20 observations, 5 summaries and 10 prompts."""
        prompts = ListMemories(project=self._to_read(), kinds=("prompt",), limit=10).run(self._core).data
        observations, summaries = self.get_recent_observations(20), self.get_recent_summaries(5)
        return Context(self.get_project(), observations, summaries, list(map(Prompt.of, prompts)))

    def get_smart_context(
        self,
        *,
        limit: int = 20,
        query: str | None = None,
        include_knowledge: bool = True,
        token_budget: int | None = None,
    ) -> SmartContext:
        """Return the observations and summaries most worth a budget of tokens, those that match `query` first."""
        budget = self._core.config.settings.context_tokens if token_budget is None else token_budget
        project = self._to_read()
        if query:
            self._core.prepare_to_search()
        chosen = ChooseContext(
            project=project, query=query, limit=limit, tokens=budget, with_knowledge=include_knowledge
        ).run(self._core)
        items, summaries = list(map(SearchResult.of, chosen.items)), list(map(Summary.of, chosen.summaries))
        return SmartContext(self.get_project(), items, summaries, budget, chosen.tokens)

    def get_recent_observations(self, limit: int = 10) -> list[Observation]:
        return self.list_observations(limit=limit).data

    def get_recent_summaries(self, limit: int = 5) -> list[Summary]:
        return self.list_summaries(limit=limit).data

    def get_observations_by_ids(self, ids: Iterable[int]) -> list[Observation]:
        """Return memories of any kind, in the order asked for. Unknown ids are left out."""
        return list(map(Observation.of, Open(ids=list(ids)).run(self._core)))

    def get_timeline(self, anchor_id: int, depth_before: int = 5, depth_after: int = 5) -> list[Observation]:
        """Return the anchor among the observations around it, oldest first."""
        timeline = Timeline(anchor=anchor_id, depth_before=depth_before, depth_after=depth_after)
        return list(map(Observation.of, timeline.run(self._core)))

    def list_observations(
        self, *, limit: int = 50, cursor: str | None = None, project: str | None = None
    ) -> Page[Observation]:
        page = ListMemories(project=self._to_read(project), kinds=OBSERVATIONS, limit=limit, cursor=cursor).run(
            self._core
        )
        return Page(list(map(Observation.of, page.data)), page.next_cursor, page.has_more)

    def list_summaries(
        self, *, limit: int = 20, cursor: str | None = None, project: str | None = None
    ) -> Page[Summary]:
        page = ListMemories(project=self._to_read(project), kinds=("summary",), limit=limit, cursor=cursor).run(
            self._core
        )
        return Page(list(map(Summary.of, page.data)), page.next_cursor, page.has_more)
