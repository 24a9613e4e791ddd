"""How one memory reads when it is handed to an assistant."""

from totalrecall.recall.block import quoted
from totalrecall.records import Memory
from totalrecall.text import some_of
from totalrecall.times import describe_day

_SPEAKERS = {"user": "the user", "assistant": "the assistant", "tool": "a tool", "import": "imported"}


def gist(memory: Memory, limit: int) -> str:
    """The title and the content, without saying anything twice."""
    title, content = memory.title.strip(), memory.content.strip()
    if title.rstrip(".").casefold() in content[:1000].casefold():
        return quoted(content, limit)
    if content.rstrip(".").casefold() in title.casefold():
        return quoted(title, limit)
    return quoted(f"{title.rstrip('.:')}: {content}", limit)


def knowledge_line(memory: Memory, now: int, replaces: list[int]) -> str:
    text = gist(memory, 320) if memory.confirmed else f'"{gist(memory, 320)}"'
    if (reason := memory.details.get("reason")) and reason not in memory.content:
        text = f"{text.rstrip('.')}. Why: {quoted(reason, 160)}"
    notes = [_SPEAKERS[memory.origin], describe_day(memory.created_at, now)]
    notes += ["unconfirmed"] * (not memory.confirmed)
    notes += [f"replaces {some_of([f'#{old}' for old in replaces], 3)}"] * bool(replaces)
    return f"- #{memory.id} {memory.type}: {text} ({', '.join(notes)})"


def session_line(summary: Memory, now: int, branch: str | None) -> str:
    outcome = (summary.details.get("completed") or summary.details.get("learned") or "").split("\n")[0]
    said = dict.fromkeys(quoted(text, limit) for text, limit in ((summary.title, 100), (outcome, 160)) if text)
    files = f" ({quoted(some_of(summary.files_modified, 2), 120)})" if summary.files_modified else ""
    return f"- #{summary.id} {when_and_where(summary, now, branch)}: {' -> '.join(said)}{files}"


def note_line(memory: Memory, now: int, branch: str | None) -> str:
    return f"- #{memory.id} {when_and_where(memory, now, branch)}: {gist(memory, 200)}"


def when_and_where(memory: Memory, now: int, branch: str | None) -> str:
    elsewhere = f", on branch {quoted(memory.branch, 60)}" if memory.branch and memory.branch != branch else ""
    return describe_day(memory.as_of, now) + elsewhere
