"""Posts one summary per finished session to an incoming webhook."""

import html
import os
import re
from contextlib import suppress

from totalrecall.core import Core
from totalrecall.errors import RecallError
from totalrecall.language.text import printable, visible
from totalrecall.model.records import Memory
from totalrecall.plugins import hookimpl
from totalrecall.plugins.deliveries import Outbox, TryLater, request, retry_after, sections
from totalrecall.sdk.results import Session, Summary
from totalrecall.store.deliveries import QueuedPost
from totalrecall.times import MINUTE

_HEADER, _SECTION = 150, 3000  # Slack's limits


def _escaped(text: str, limit: int) -> str:
    """Escape a text for Slack.

    With these three escaped, nothing is a mention or a link. The limit counts them, in UTF-16 units.
    """
    escaped = html.escape(visible(printable(text)), quote=False).encode("utf-16-le")
    if len(escaped) <= 2 * limit:
        return escaped.decode("utf-16-le")
    return re.sub(r"&\w*$", "", escaped[: 2 * (limit - 1)].decode("utf-16-le", "ignore")) + "…"


def message(summary: Memory) -> dict[str, object]:
    def block(kind: str, text: str, limit: int) -> dict[str, object]:
        return {"type": kind, "text": {"type": "plain_text", "text": _escaped(text, limit), "emoji": False}}

    place = f"{summary.project} ({summary.branch})" if summary.branch else summary.project
    return {
        "text": _escaped(f"{place}: {summary.title}", _SECTION),  # for notifications
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [
            block("header", f"Session in {place}", _HEADER),
            *(block("section", f"{label}: {text}", _SECTION) for label, text in sections(summary).items()),
        ],
    }


class Slack:
    def __init__(self, core: Core) -> None:
        self._core = core
        self.outbox = Outbox(core, "slack", self._post)

    @hookimpl
    def init(self) -> None:
        settings = self._core.config.settings
        if not settings.slack_url:
            raise RecallError("It needs a webhook. Run `totalrecall config set slack.webhookUrl URL`.")
        if not settings.slack_projects:
            raise RecallError("No project is chosen. Run `totalrecall config set slack.projects NAME,NAME`.")

    @hookimpl
    def on_session_end(self, session: Session, summary: Summary | None) -> None:
        if summary and self._is_chosen(session.project):
            self.outbox.enqueue(session.content_session_id)

    @hookimpl
    def on_summary(self, summary: Summary) -> None:
        """Post a summary that has changed.

        The last reply can be read from the transcript only after the session has ended.
        """
        session = self._core.store.sessions.with_key(summary.session or "")
        is_just_over = session and session.completed_at and self._core.clock() - session.completed_at < MINUTE
        if session and is_just_over and self._is_chosen(session.project):
            self.outbox.enqueue(session.key)

    def _is_chosen(self, project: str) -> bool:
        for reference in self._core.config.settings.slack_projects:
            with suppress(RecallError):  # a name that could be either of two projects chooses neither
                if reference == "*" or self._core.projects.require(os.path.expanduser(reference)).name == project:
                    return True
        return False

    def _post(self, _: QueuedPost, summary: Memory) -> None:
        if not self._is_chosen(summary.project):
            return
        response = request("Slack", "POST", self._core.config.settings.slack_url, json=message(summary))
        if response.is_success:
            return
        code = response.text.strip() if re.fullmatch(r"[a-z_]{1,60}\s*", response.text) else response.reason_phrase
        reason = f"Slack answered {response.status_code} ({code})."
        if response.status_code == 400:
            raise RecallError(f"{reason} That summary is not sent again.")
        # The rest of 4xx says that the webhook or its channel is gone, which a new address mends.
        advice = " Check slack.webhookUrl." if response.status_code < 429 else ""
        raise TryLater(reason + advice, retry_after(response, self._core.clock()))
