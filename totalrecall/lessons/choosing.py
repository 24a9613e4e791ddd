"""Which lessons are worth an assistant's attention: at the start of a session, and on a cue.

The weights follow how often a lesson that was cued went on to come up again in the same session.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass

from totalrecall.lessons.cues import CueKind
from totalrecall.store import Store
from totalrecall.store.lessons import Strength, Telling

CUE_TRIGGERS = ("prompt", "file", "command", "failure")

_SESSIONS_COUNTED = 200
_PER_SESSION_LEARNED, _PER_SESSION_SINCE, _PER_IDLE_TELLING = 1.0, 0.7, 0.4  # each times a logarithm
_CONFIRMED, _ONLY_OBSERVED = 1.5, -0.7
_BY_CUE: dict[CueKind, float] = {"error": 4.0, "command": 1.8, "topic": 1.0, "file": 0.4}
_PER_FURTHER_KIND = 0.6
# Until a session has been told a lesson on cue, any will do. From then on, the bar rises with each.
_BAR, _BAR_PER_LESSON = -1.3, 0.2
_TOO_MANY_TELLINGS = 8


@dataclass(frozen=True)
class Ranked:
    id: int
    score: float
    sessions: int  # in which it was learned


class Chooser:
    def __init__(self, store: Store, project_id: int) -> None:
        self._store = store
        self._project_id = project_id
        self._starts = store.lessons.session_starts(project_id, _SESSIONS_COUNTED)

    def for_briefing(self) -> list[Ranked]:
        """Return all lessons, those first that are likeliest to bear on any session."""
        strengths = self._store.lessons.strengths(self._store.lessons.ids(self._project_id))
        return _best_first([Ranked(one.id, self._worth(one), one.sessions) for one in strengths])

    def on_cue(self, cued: dict[int, list[CueKind]], told: int) -> list[Ranked]:
        """Return those of the cued lessons that are worth telling a session which has been told so many on cue."""
        tellings, ranked = self._store.lessons.tellings(cued), []
        for strength in self._store.lessons.strengths(cued):
            kinds = cued[strength.id]
            idle = [
                t for t in tellings.get(strength.id, []) if t.at > strength.renewed_at and t.trigger in CUE_TRIGGERS
            ]
            score = max(map(_BY_CUE.__getitem__, kinds)) + _PER_FURTHER_KIND * (len(kinds) - 1) + self._worth(strength)
            score -= _PER_IDLE_TELLING * math.log1p(len(idle))
            if not self._fires_everywhere(idle):
                ranked.append(Ranked(strength.id, score, strength.sessions))
        bar = _BAR + _BAR_PER_LESSON * told
        best = _best_first(ranked)
        return [one for one in best if one.score >= bar or "error" in cued[one.id]] or ([] if told else best)

    def _worth(self, strength: Strength) -> float:
        """Return a lesson's score before any cue. It ages by sessions, so a project that rests forgets nothing."""
        since = len(self._starts) - bisect_right(self._starts, strength.renewed_at)
        standing = _CONFIRMED if strength.confirmed else _ONLY_OBSERVED if strength.origin == "tool" else 0
        return standing + _PER_SESSION_LEARNED * math.log(strength.sessions) - _PER_SESSION_SINCE * math.log1p(since)

    def _fires_everywhere(self, idle: list[Telling]) -> bool:
        """Return whether a lesson was cued in most of a long run of sessions, without coming up in any."""
        if len(idle) < _TOO_MANY_TELLINGS:
            return False
        first, last = (bisect_right(self._starts, telling.at) for telling in (idle[-_TOO_MANY_TELLINGS], idle[-1]))
        return last - first < 1.5 * _TOO_MANY_TELLINGS


def _best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda one: (-one.score, -one.id))
