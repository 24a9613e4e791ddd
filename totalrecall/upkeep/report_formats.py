"""A report as plain text or Markdown."""

import re
from collections.abc import Callable

from totalrecall.language.text import count, one_line
from totalrecall.upkeep.reports import Report

_LISTED = 12
# Enough that stored text can make no link, image, tag or heading. Code spans are inert as they are.
_MARKUP = re.compile(r"(?<![`\\])(`[^`]+`)(?!`)|([\\`*\[\]<>|~&]|^[#+-]|(?<!\w)_|_(?!\w))")


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", text)


def _first(lines: list[str]) -> list[str]:
    rest = len(lines) - _LISTED
    return [*lines[:_LISTED], f"and {rest} more, in the JSON report"] if rest > 0 else lines


def _render(report: Report, title: str, heading: str, safe: Callable[[str], str]) -> str:
    period, overview, sessions, tokens = report.period, report.overview, report.session_stats, report.estimated_tokens
    name = "Report" if period.label == "Custom" else f"{period.label} report"
    subject = f" for {safe(report.project)}" if report.project else ""
    parts = [f"{title}{name}{subject}, {period.start} to {period.end}"]
    if report.is_empty:
        return f"{parts[0]}\n\nNothing was recorded in this period."
    totals = [
        count(overview.sessions, "session"),
        count(overview.summaries, "summary", "summaries"),
        count(overview.prompts, "prompt"),
    ]
    totals += [
        count(overview.observations, "observation"),
        count(overview.knowledge_count, "piece of knowledge", "pieces of knowledge"),
    ]
    parts.append(", ".join(totals) + ".")
    ended = (
        f"{sessions.completed} of {sessions.total} ended, after {sessions.avg_duration_minutes:g} minutes on average"
    )
    sections = {
        "Work done": _first(report.completed_tasks),
        "Learnings": _first(report.top_learnings),
        "Next steps": _first(report.next_steps),
        "File hotspots": [f"{spot.file}: {count(spot.count, 'change')}" for spot in report.file_hotspots],
        "Sessions": [ended] if sessions.completed else [],
        "Observations by day": [f"{day.day}: {day.count:,}" for day in report.timeline[-31:]],
        "Tokens (estimates)": [f"{tokens.captured:,} captured, {tokens.injected:,} injected"],
    }
    for name, lines in sections.items():
        if lines:
            parts.append("\n".join([f"{heading}{name}", *(f"- {safe(one_line(line, 500))}" for line in lines)]))
    return "\n\n".join(parts)


def as_text(report: Report) -> str:
    return _render(report, "", "", str)


def as_markdown(report: Report) -> str:
    return _render(report, "# ", "## ", _escaped)
