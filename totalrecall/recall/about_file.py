"""What is remembered about a file or a folder."""

from dataclasses import replace
from itertools import chain
from posixpath import basename

from totalrecall.language.words import indexable
from totalrecall.model.records import Memory, Scope
from totalrecall.projects.freshness import Freshness
from totalrecall.search.hits import Hit
from totalrecall.search.passage_matching import Scored
from totalrecall.search.passages import is_conversation, is_prose, passages_of
from totalrecall.search.signals import Standpoint, signals_of
from totalrecall.store import Store
from totalrecall.store.keywords import Phrase
from totalrecall.story.reading import task_at

_MOST_NAMING = 2000
_MOST_READ = 1000
_RETELLINGS = ("summary", "compaction")  # which name every file of their session


def concerning(store: Store, path: str, scope: Scope) -> frozenset[int]:
    """Return what is tied to it or names it, and all that was said in the tasks that changed it."""
    tied = store.file_links.at_or_under(path)
    said = (store.facts.talk_in_tasks_changing(changed) for changed in {changed for _, changed in tied})
    return frozenset(chain((memory_id for memory_id, _ in tied), _naming(store, path, scope), *said))


def latest_about(store: Store, freshness: Freshness, path: str, scope: Scope, limit: int, now: int) -> list[Hit]:
    """Return knowledge, and then the newest that is tied to it or names it.

    Its edits and reads come only by their type.
    """
    tied = (memory_id for memory_id, _ in store.file_links.at_or_under(path))
    scope = replace(scope, among=frozenset(chain(tied, _naming(store, path, scope))))
    knowledge = store.memories.newest(replace(scope, kinds=("knowledge",)), limit)
    rest = (memory for memory in store.memories.newest(scope, _MOST_READ) if memory.kind != "knowledge")
    told = [memory for memory in rest if scope.type or (is_prose(memory) and memory.type not in _RETELLINGS)]
    found = freshness.checked((knowledge + told)[:limit])
    standpoint = Standpoint(now, scope.project_id, None)
    return [_hit(store, memory, basename(path), 1 / place, standpoint) for place, memory in enumerate(found, 1)]


def _naming(store: Store, path: str, scope: Scope) -> list[int]:
    return store.keywords.holding(Phrase(indexable(path.lower())), scope, _MOST_NAMING)


def _hit(store: Store, memory: Memory, name: str, score: float, standpoint: Standpoint) -> Hit:
    """Return a hit with the first passage that has the name."""
    place, passage = max(enumerate(passages_of(memory)), key=lambda placed: name in placed[1].text)
    task = task_at(store, memory, in_brief=True) if is_conversation(memory) else None
    signals = signals_of(memory, standpoint) | dict.fromkeys(("fts5", "semantic", "evidence", "coverage"), 0.0)
    return Hit(memory, score, "keyword", signals, [Scored(passage, place, 0, 0, score=1)], task=task)
