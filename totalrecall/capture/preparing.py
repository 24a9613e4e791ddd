"""All that can be worked out from an event without the store."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from totalrecall.capture.drafts import draft_of, further_drafts
from totalrecall.capture.keys import key_from_ids
from totalrecall.capture.secrets import Secret, secrets_of
from totalrecall.editors.events import Event
from totalrecall.lessons.noticing import may_show_something
from totalrecall.memory.writer import prepare
from totalrecall.model.records import Draft
from totalrecall.store.stored_text import StoredText


@dataclass
class Prepared:
    """An event, in a checkout at `root`. Each part is worked out when it is first needed.

    An import has that done ahead, on another core, and the parts then travel with it.
    """

    event: Event
    root: str

    @cached_property
    def key(self) -> str:
        return key_from_ids(self.event)

    @cached_property
    def secrets(self) -> list[Secret]:
        return secrets_of(self.event.action)

    @cached_property
    def draft(self) -> Draft | None:
        return draft_of(self.event, self.root)

    @cached_property
    def text(self) -> StoredText | None:
        return prepare(self.draft) if self.draft else None

    @cached_property
    def further(self) -> dict[str, tuple[Draft, StoredText]]:
        drafts = further_drafts(self.event, self.draft, self.root) if self.draft else {}
        return {suffix: (draft, prepare(draft)) for suffix, draft in drafts.items()}

    @cached_property
    def may_be_noticed(self) -> bool:
        return bool(self.draft and may_show_something(self.draft))

    def in_full(self) -> Self:
        """Work out every part now."""
        for name, part in vars(Prepared).items():
            if isinstance(part, cached_property):
                getattr(self, name)
        return self
