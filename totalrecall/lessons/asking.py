"""When to ask the assistant for lessons, and in which words."""

from typing import Literal

from totalrecall.store import Store

TRIGGER = "ask"
INVITATION = "Save what a later session would otherwise pay for again with save_lesson."
ASK = (
    "<totalrecall>Did the user correct you, something fail until you found the way, or a cause take long to find? Save"
    " each that would recur with save_lesson, even a listed one. Then carry on.</totalrecall>"
)

Occasion = Literal["delivery", "prompt", "check", "success", "other"]

# A stretch of work is weighed in tool calls. What the user says and what fails hold most lessons, so they count more.
_PROMPT, _FAILURE, _REFUSAL = 4, 6, 12
_ENOUGH: dict[Occasion, int] = {"delivery": 5, "prompt": 12, "check": 25, "success": 70, "other": 70}
_ENOUGH_AFTER_TROUBLE = 25
_GROWTH = 0.75  # each ask makes the next wait so much longer


def is_time_to_ask(store: Store, session_id: int, occasion: Occasion) -> bool:
    """Return whether a session has likely learned something since it was last asked, and this is a natural pause."""
    asked = store.injections.times(session_id, [TRIGGER])
    done = store.lessons.stretch(session_id, asked[-1] if asked else 0)
    # The present event may not be stored yet.
    weight = 1 + done.records + _PROMPT * done.prompts + _FAILURE * done.failures + _REFUSAL * done.refusals
    enough = _ENOUGH[occasion]
    if done.failures and occasion in ("check", "success"):
        enough = min(enough, _ENOUGH_AFTER_TROUBLE)
    elif done.refusals:
        enough = min(enough, _REFUSAL)
    return (done.records > 0 or occasion != "prompt") and weight >= enough * (1 + _GROWTH * len(asked))
