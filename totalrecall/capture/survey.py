"""A glance at each transcript's opening, to read first those that matter most."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from totalrecall.capture.keys import UNIQUE_ID_LENGTH
from totalrecall.capture.transcripts import open_transcript, past_checkout_at
from totalrecall.errors import InvalidInput
from totalrecall.projects.checkout import Checkout

_EVENTS_SEEN = 3


@dataclass(frozen=True)
class Glance:
    path: Path
    size: int = 0
    modified: int = 0
    session: str = ""  # empty if it is no transcript
    folder: str = ""
    started_at: int = 0
    first_id: str = ""  # which a fork has from its parent
    is_copy: bool = False  # of another editor's session, which must be read first


def glance_at(path: Path) -> Glance:
    with suppress(InvalidInput, OSError):  # reading it will say what is wrong
        opened = open_transcript(path)
        if not (events := list(islice(opened.events, _EVENTS_SEEN))):
            return Glance(path, opened.stamp.size, opened.stamp.modified)
        first = events[0]
        ids = (given for event in events if not event.agent for given in (event.line, event.call))
        first_id = next((given for given in ids if len(given) >= UNIQUE_ID_LENGTH), "")
        return Glance(
            path,
            opened.stamp.size,
            opened.stamp.modified,
            first.session,
            first.folder,
            first.at,
            first_id,
            first.is_copy,
        )
    return Glance(path)


def by_urgency(files: list[Path], here: Checkout) -> list[Glance]:
    """Sort transcripts: this repository's first, and then the newest. A session's files keep their order."""
    families = _families([glance_at(file) for file in files])
    # A resumed session began long ago, and a copied file has lost its time. So either kind of new counts.
    by_start = _places(families, [max(glance.started_at for glance in family) for family in families])
    by_change = _places(families, [max(glance.modified for glance in family) for family in families])
    remote = here.remote()

    @cache
    def is_here(folder: str) -> bool:
        there = past_checkout_at(folder)
        return there.main_folder == here.main_folder or bool(remote and there.remote() == remote)

    def urgency(family: list[Glance]) -> tuple[bool, bool, int, int]:
        path = family[0].path
        return family[0].is_copy, not is_here(family[0].folder), min(by_start[path], by_change[path]), by_start[path]

    return [glance for family in sorted(families, key=urgency) for glance in family]


def _families(glances: list[Glance]) -> list[list[Glance]]:
    """Group each session's files with those of its forks. What they share belongs to the one that is read first."""
    first_ids = {glance.session: glance.first_id for glance in reversed(glances) if glance.first_id}
    families = defaultdict(list)
    for glance in glances:
        families[first_ids.get(glance.session) or glance.session or glance.path].append(glance)
    return list(families.values())


def _places(families: list[list[Glance]], times: list[int]) -> dict[Path, int]:
    """Return each family's place from the newest, by its first file."""
    newest_first = sorted(zip(times, (family[0].path for family in families), strict=True), reverse=True)
    return {path: place for place, (_, path) in enumerate(newest_first)}
