"""A report as plain text or Markdown."""

import re
from collections.abc import Callable, Sequence

from totalrecall.language.text import count, printable, visible
from totalrecall.model.kinds import SHORT_HASH
from totalrecall.upkeep.report_story import Digest, Statement, Stream, Work
from totalrecall.upkeep.reports import Report

Entry = Stream | Work | Statement

_LISTED = 12
_DAYS_LISTED = 31
# Enough that stored text can make no link, image, tag or heading. Code spans are inert as they are.
_MARKUP = re.compile(r"(?<![`\\])(`[^`]+`)(?!`)|([\\`*\[\]<>|~&]|^[#+-]|(?<!\w)_|_(?!\w))")


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", text)


def headline(story: Digest) -> str:
    """Return a line that counts a period's results, or an empty string if there are none."""
    counts = {
        f"{count(len(story.finished), 'task')} finished": story.finished,
        count(len(story.decided), "decision"): story.decided,
        f"{len(story.left_open):,} left open": story.left_open,
    }
    return ", ".join(words for words, entries in counts.items() if entries)


def _work(work: Work) -> str:
    title, outcome = work.told()
    delivered = [f"pull request {one.name}".strip() for one in work.pull_requests]
    delivered += [f"commit {one.name[:SHORT_HASH]}".strip() for one in work.commits]
    line = f"{title} — {outcome[0]}" if outcome else title
    return f"{line} ({', '.join(delivered)})" if delivered else line


def _stream(stream: Stream) -> str:
    commits = f", {count(stream.commits, 'commit')}" if stream.commits else ""
    return f"{stream.title} ({stream.label}; {count(stream.tasks, 'task')}{commits})"


def _story(story: Digest, most: int | None) -> dict[str, list[str]]:
    sections: dict[str, Sequence[Entry]] = {
        "Workstreams": story.workstreams,
        "Finished": [work for work in story.finished if not work.workstream],
        "Decided": story.decided,
        "Left open": story.left_open,
        "Also worked on": [work for work in story.worked_on if not work.workstream],
        "Learnings": story.learned,
    }
    names_projects = len({entry.project for entries in sections.values() for entry in entries}) > 1

    def line(entry: Entry) -> str:
        text = _work(entry) if isinstance(entry, Work) else _stream(entry) if isinstance(entry, Stream) else str(entry)
        return f"{entry.project}: {text}" if names_projects else text

    def lines(entries: Sequence[Entry]) -> list[str]:
        shown = list(map(line, entries[:most]))
        rest = len(entries) - len(shown)
        return [*shown, f"and {rest:,} more: `totalrecall report --format md` lists all"] if rest else shown

    return {name: lines(entries) for name, entries in sections.items()}


def _figures(report: Report) -> dict[str, list[str]]:
    overview, sessions, tokens = report.overview, report.session_stats, report.estimated_tokens
    totals = [
        count(overview.sessions, "session"),
        count(overview.summaries, "summary", "summaries"),
        count(overview.prompts, "prompt"),
        count(overview.observations, "observation"),
        count(overview.knowledge_count, "piece of knowledge", "pieces of knowledge"),
    ]
    mean = sessions.avg_duration_minutes
    days = [f"{day.day}: {day.count:,}" for day in report.timeline[-_DAYS_LISTED:]]
    if earlier := report.timeline[:-_DAYS_LISTED]:
        days.insert(0, f"{count(len(earlier), 'earlier day')}: {sum(day.count for day in earlier):,}")
    return {
        "Activity": [", ".join(totals), *([f"Minutes of work in a session, on average: {mean:g}"] if mean else [])],
        "File hotspots": [
            f"{spot.file}{f' ({spot.project})' if spot.project else ''}: {count(spot.count, 'change')}"
            for spot in report.file_hotspots
        ],
        "Observations by day": days,
        "Tokens (estimates)": [f"{tokens.captured:,} captured, {tokens.injected:,} injected"],
    }


def _render(report: Report, marks: tuple[str, str], safe: Callable[[str], str], most: int | None) -> str:
    (title, heading), period = marks, report.period
    name = "Report" if period.label == "Custom" else f"{period.label} report"
    subject = f" for {safe(report.project)}" if report.project else ""
    parts = [f"{title}{name}{subject}, {period.start} to {period.end}"]
    if report.is_empty:
        return f"{parts[0]}\n\nNothing was recorded in this period."
    if lead := headline(report.story):
        parts.append(f"{lead}.")
    for name, lines in (_story(report.story, most) | _figures(report)).items():
        if lines:
            parts.append("\n".join([f"{heading}{name}", *(f"- {safe(' '.join(line.split()))}" for line in lines)]))
    return visible(printable("\n\n".join(parts)))


def as_text(report: Report) -> str:
    return _render(report, ("", ""), str, _LISTED)


def as_markdown(report: Report, most: int | None = None) -> str:
    """Return a report in Markdown: complete, unless `most` limits each list."""
    return _render(report, ("# ", "## "), _escaped, most)
