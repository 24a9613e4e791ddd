"""Which other machines a forgetting reaches: those of the hub, and those of a team's repository."""

from collections import Counter
from collections.abc import Sequence

from totalrecall.language.text import count
from totalrecall.model.kinds import Story
from totalrecall.model.records import Memory
from totalrecall.store import Store
from totalrecall.store.attachments import Attachment
from totalrecall.store.hub import SESSION_KEY
from totalrecall.store.tombstones import Erasure

HUB = "the hub"
Forgettable = Memory | Attachment


def erasure_of(store: Store, thing: Forgettable, *, everywhere: bool, keep_backups: bool) -> Erasure:
    """Decide where a forgetting goes, by what is shared at this moment."""
    to_hub = everywhere and store.hub.share_of(thing.project_id) is not None
    to_team = everywhere and _repository_of(store, thing) is not None
    return Erasure(thing.gid, to_hub, to_team, keep_backups, is_local=not everywhere)


def copies_elsewhere(store: Store, things: Sequence[Forgettable]) -> dict[str, int]:
    """Count how many of these the hub and each team's repository hold."""
    counts = Counter(f"the team's repository {name}" for thing in things if (name := _repository_of(store, thing)))
    for share in store.hub.shares():
        keys = [key_on_hub(thing) for thing in things if thing.project_id == share.project_id]
        sent = store.hub.agreed(share, keys)
        counts[HUB] += sum(key in sent for key in keys)
    return dict(+counts)


def describe_reach(goes_to: dict[str, int], stays_on: dict[str, int]) -> list[str]:
    """Say in sentences what a forgetting does to other machines."""
    lines = [
        f"{count(number, 'entry also goes', 'entries also go')} from {place} at the next sync, and from each machine"
        " that syncs with it. What another person wrote is only retired on their machine."
        for place, number in goes_to.items()
    ]
    return lines + [
        f"This is local: {place} keeps {count(number, 'entry', 'entries')}." for place, number in stays_on.items()
    ]


def _repository_of(store: Store, thing: Forgettable) -> str | None:
    share = store.sharing.share_of(thing.gid)
    return share.repository if share and not share.withdrawn else None


def key_on_hub(thing: Forgettable) -> str:
    """Return the key of the hub's entry that holds this text, or from which each machine makes it."""
    if isinstance(thing, Memory):
        return f"{SESSION_KEY}{thing.session}" if isinstance(thing.details, Story) else thing.gid
    return f"{SESSION_KEY}{thing.owner}" if thing.kind == "checkpoint" else thing.owner


def announce_retired(store: Store, number: int, place: str) -> None:
    """Tell the user that someone else has forgotten entries that the user wrote."""
    body = f"{count(number, 'entry', 'entries')} of {place}. They are retired here, and can be restored."
    store.notices.post("A teammate forgot something that you wrote", body, "/knowledge?tab=history")
