"""One project's exchange with the hub: pulling its news, and pushing ours."""

from dataclasses import replace

from totalrecall.curation.reach import announce_retired
from totalrecall.exchange.hub.entries import REMOVED, last_edit, outgoing
from totalrecall.exchange.hub.merging import Merge, Outcome, Parts
from totalrecall.exchange.hub.postgres import Postgres
from totalrecall.store.hub import HubShare

_PULLED_AT_ONCE = 100  # in one transaction, for which capture may have to wait
_PUSHED_AT_ONCE = 500
_SPOT_CHECKS = 50


def pull(parts: Parts, hub: Postgres, share: HubShare, outcome: Outcome) -> None:
    is_intact = hub.has_batch(share.hub_project, share.head, share.mark)
    if is_intact and not hub.has_entries(share.hub_project, parts.store.hub.some_agreed(share, _SPOT_CHECKS)):
        hub.disown_batches(share.hub_project)
        is_intact = False
    if not is_intact:
        parts.store.hub.start_over(share)
        share = replace(share, pulled=0)
    (head, mark), after = hub.head(share.hub_project), share.pulled
    if head == after:
        return
    parts.store.hub.note_head(share, head, mark)
    if share.knowledge_only and not after:  # more may have been sent before, of which this store has no note
        parts.store.hub.note_on_hub(share, hub.keys_beyond_knowledge(share.hub_project))
    merge, retired = Merge(parts, share, outcome, hub.role), outcome.retired
    while entries := hub.entries(share.hub_project, after, head, _PULLED_AT_ONCE, knowledge_only=share.knowledge_only):
        merge.take(entries)
        after = entries[-1].seq
        parts.store.db.let_others_write()
    merge.finish()
    parts.store.hub.advance(share, head)
    if outcome.erased:
        parts.forgetting.finish()
    if outcome.retired > retired:
        announce_retired(parts.store, outcome.retired, outcome.project)


def push(parts: Parts, hub: Postgres, share: HubShare, outcome: Outcome) -> int:
    """Send what is queued. Return how many entries need another pull, as they were just changed or are missing."""
    ledger, pulled, refused, lacking = parts.store.hub, share.pulled, 0, []
    ledger.queue_changes(share)
    while keys := ledger.pending(share, _PUSHED_AT_ONCE, skipping=refused):
        bases = ledger.agreed(share, keys)
        on_hub = [key for key, base in bases.items() if last_edit(base.edits) != REMOVED]
        if missing := ledger.unaccounted_for(on_hub):
            ledger.fetch_again(share, missing)
            bases, pulled = ledger.agreed(share, keys), 0
            lacking += missing
        made = {key: pair for key in keys if (pair := outgoing(parts.store, share, key, bases.get(key), hub.role))}
        if made:
            hub.raise_format()
        ledger.note_in_flight(share, [entry.edit for entry, _ in made.values()])
        pushed = hub.push(share.hub_project, [entry for entry, _ in made.values()]) if made else None
        accepted = pushed.accepted if pushed else []
        left = made.keys() - {entry.key for entry in accepted}
        with parts.store.transaction():
            ledger.agree(share, [replace(made[entry.key][1], seq=entry.seq) for entry in accepted])
            ledger.unqueue(share, [key for key in keys if key not in left])
            ledger.note_in_flight(share, [])
            if pushed and accepted:
                ledger.note_head(share, pushed.head, pushed.mark)
                if pushed.head - len(accepted) == pulled:  # nobody wrote in between, so it need not come back
                    ledger.advance(share, pulled := pushed.head)
        refused += len(left)
        outcome.sent += sum(entry.kind != "session" for entry in accepted)
    return refused + len(lacking)
