"""Records references to issues and pull requests, and if asked, keeps one comment on each per session."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx

from totalrecall.core import Core
from totalrecall.errors import NotFound, RecallError
from totalrecall.language.text import keep_ends, one_line, printable
from totalrecall.memory.writer import gid_for
from totalrecall.model.kinds import CommandRun
from totalrecall.model.records import Memory
from totalrecall.operations.projects import upstream_of
from totalrecall.plugins import hookimpl
from totalrecall.plugins.deliveries import Outbox, TryLater, request, retry_after, sections
from totalrecall.plugins.references import references
from totalrecall.sdk.results import Message, Observation, Session, Summary
from totalrecall.store.deliveries import QueuedPost
from totalrecall.store.github_links import Link
from totalrecall.times import MINUTE, SECOND

_COMMENT_BYTES = 20_000  # GitHub takes 65,536 characters, with the fences
_PAGES = 30
_REDIRECTS = 3
_WORK_ON_IT = re.compile(r"\bgit (?:\S+ )*?commit\b|\bgh (?:pr (?:create|merge|edit)|issue (?:create|close|edit))\b")


def comment(summary: Memory, marker: str) -> str:
    """Return a summary as a comment.

    Inside a code block, captured text mentions nobody, links nowhere and refers to no other issue.
    """
    text = keep_ends(
        printable("\n\n".join(f"{label}: {text}" for label, text in sections(summary).items())), _COMMENT_BYTES
    )
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{marker}\nSummary of a coding session, from Total Recall:\n\n{fence}text\n{text}\n{fence}\n"


class GitHub:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._store = core.store
        self._settings = core.config.settings
        self._api = (self._settings.github_url or "https://api.github.com").rstrip("/")
        parts = urlsplit(self._api)
        self._host = parts.netloc.rpartition("@")[2].lower().removeprefix("api.")
        self._site = f"{parts.scheme}://{self._host}"
        self.outbox = Outbox(core, "github", self._comment)

    @hookimpl
    def init(self) -> None:
        if self._settings.github_comments and not self._settings.github_token:
            raise RecallError("Commenting needs a token. Run `totalrecall config set github.token -`.")

    @hookimpl
    def on_observation(self, observation: Observation) -> None:
        self._record(observation.id)

    @hookimpl
    def on_message(self, message: Message) -> None:
        self._record(message.id)

    @hookimpl
    def on_session_end(self, session: Session) -> None:
        self._queue_comments(session.content_session_id)

    @hookimpl
    def on_summary(self, summary: Summary) -> None:
        session = self._store.sessions.with_key(summary.session or "")
        if session and session.completed_at is not None:
            self._queue_comments(session.key)

    def _repo_of(self, project_id: int) -> str:
        remotes = [remote.partition("/") for remote in self._store.projects.aliases(project_id, "remote")]
        project, given = self._store.projects.get(project_id), self._settings.github_repo
        is_namesake = project and project.name.rpartition("/")[2].lower() == given.partition("/")[2].lower()
        on_host = (path for host, _, path in remotes if host == self._host.partition(":")[0])
        return next(on_host, given if is_namesake else "")

    def _tracker_of(self, project_id: int) -> str:
        """Return the repository that a bare `#12` is in. A fork's issues are those of its `upstream`."""
        upstream = upstream_of(self._core, project_id) or ""
        host, _, path = upstream.partition("/")
        return path if host == self._host.partition(":")[0] else self._repo_of(project_id)

    def _record(self, memory_id: int) -> None:
        if (memory := self._store.memories.get(memory_id)) is None:
            return
        is_work = memory.origin == "user" or bool(_WORK_ON_IT.search(memory.details_as(CommandRun).command))
        text = memory.full_text if memory.kind in ("prompt", "message") else f"{memory.title}\n{memory.full_text}"
        # An assistant's #41 is more often one of our memories, and a diff's a colour.
        found = references(text, self._host, self._tracker_of(memory.project_id), needs_cue=not is_work)
        told = self._store.injections.told(memory.session_id or 0, "") if found and is_work else frozenset()
        cued = references(text, self._host, self._tracker_of(memory.project_id), needs_cue=True) if told else []
        for one in found:
            link = Link(
                memory_id=memory.id,
                session=memory.session,
                repo=one.repo,
                issue_number=None if one.is_pull else one.number,
                pr_number=one.number if one.is_pull else None,
                event_type="reference",
                action="worked_on" if is_work and (one.number not in told or one in cued) else "mentioned",
                url=f"{self._site}/{one.repo}/{'pull' if one.is_pull else 'issues'}/{one.number}",
                created_at=memory.created_at,
            )
            self._store.github_links.add(link)

    def _queue_comments(self, key: str) -> None:
        for target in self._targets(key):
            self.outbox.enqueue(key, target, again=True)

    def _targets(self, key: str) -> list[str]:
        """Return the issues to comment on, only in the project's own repository: a summary is not for a stranger's
        issue.
        """
        if not (self._settings.github_comments and (session := self._store.sessions.with_key(key))):
            return []
        repo = self._repo_of(session.project_id).lower()
        links = self._store.github_links.find(session=key, repo=repo, action="worked_on").values()
        return [f"{repo}#{link.pr_number or link.issue_number}" for link in links]

    def _comment(self, delivery: QueuedPost, summary: Memory) -> int | None:
        if delivery.target not in self._targets(delivery.session):  # switched off, or forgotten, since
            return delivery.remote_id
        repo, _, number = delivery.target.partition("#")
        issues, marker = f"{self._api}/repos/{repo}/issues", f"<!-- totalrecall {gid_for(delivery.session)} -->"
        known, body = delivery.remote_id, {"body": comment(summary, marker)}
        if not known and delivery.attempts:  # an attempt that seemed to fail may have arrived
            known = self._find_comment(f"{issues}/{number}/comments?per_page=100", marker)
        if not known:
            return int(self._call("POST", f"{issues}/{number}/comments", json=body).json()["id"])
        with suppress(NotFound):  # someone has deleted it, and it stays deleted
            self._call("PATCH", f"{issues}/comments/{known}", json=body)
        return known

    def _find_comment(self, url: str, marker: str) -> int | None:
        for page in range(1, _PAGES + 1):
            response = self._call("GET", f"{url}&page={page}")
            if ours := [found["id"] for found in response.json() if (found.get("body") or "").startswith(marker)]:
                return int(ours[0])
            if "next" not in response.links:
                break
        return None

    def _call(self, method: str, url: str, **options: Any) -> httpx.Response:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._settings.github_token}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        response = request("GitHub", method, url, headers, **options)
        for _ in range(_REDIRECTS):  # a repository that was renamed; the token goes to no other host
            if (moved := response.headers.get("Location", "")).startswith(f"{self._api}/") and response.is_redirect:
                response = request("GitHub", method, moved, headers, **options)
        if not response.is_success:
            raise self._failure(response)
        return response

    def _failure(self, response: httpx.Response) -> RecallError:
        status, now, said = response.status_code, self._core.clock(), response.reason_phrase
        with suppress(ValueError, KeyError, TypeError):
            said = one_line(str(response.json()["message"]), 200)
        reason, hold = f"GitHub answered {status} ({said}).", retry_after(response, now)
        reset = response.headers.get("X-RateLimit-Reset", "")
        if response.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
            hold = max(hold, int(reset) * SECOND - now, SECOND)
        if status == 429 or (status == 403 and (hold or "rate limit" in said.lower())):
            return TryLater(reason, hold or MINUTE)
        if status == 401 or status >= 500:
            return TryLater(f"{reason} Check github.token." if status == 401 else reason, hold)
        advice = "That comment is given up. Check that the issue exists, and that the token may write to it."
        return (NotFound if status == 404 else RecallError)(f"{reason} {advice}")
