"""The values that operations take and return, and the pure functions that word them. Adapters import them here."""

from totalrecall.capture.replaying import HistoryReport
from totalrecall.capture.survey import Glance
from totalrecall.curation.bulk_forgetting import Sweep
from totalrecall.curation.forgetting import Forgotten
from totalrecall.curation.instructions import FileName
from totalrecall.curation.reviewing import Question, Ruling, WrittenDown
from totalrecall.memory.checks import Labels, check_number, choose, labels
from totalrecall.memory.failures import describe_failure
from totalrecall.recall import blame, how, pages, term_history
from totalrecall.recall.answer_pages import blame_heading, change_page, no_routines, routine_line
from totalrecall.recall.answers import speaker_of
from totalrecall.recall.blame import Change
from totalrecall.recall.block import MAX_TOKENS, Cut, size_warning
from totalrecall.recall.entries import git_labels
from totalrecall.recall.live_sessions import Working, working_line
from totalrecall.recall.pages import checkpoint_page, heading, listing_line, standing, task_page, timeline_line
from totalrecall.recall.term_history import history_page
from totalrecall.search.engine import MIN_COSINE
from totalrecall.search.hits import Hit, Mode
from totalrecall.search.indexer import EmbeddingStats
from totalrecall.search.snippets import highlighted
from totalrecall.store.notices import Notice
from totalrecall.story.headlines import adds_to, headline_of
from totalrecall.story.workstreams import Workstream
from totalrecall.upkeep.consolidation import Consolidated, folded_texts
from totalrecall.upkeep.decay import DecayStats
from totalrecall.upkeep.health import Status
from totalrecall.upkeep.jobs import JobRecord
from totalrecall.upkeep.plugin_records import PluginRecord, drop_plugin_record, plugin_records
from totalrecall.upkeep.report_formats import as_markdown, as_text, headline
from totalrecall.upkeep.report_story import Statement, Stream, Work
from totalrecall.upkeep.reports import ActiveDay, DayCount, Report, TypeCount
from totalrecall.upkeep.standup import Standup

__all__ = [
    "MAX_TOKENS",
    "MIN_COSINE",
    "ActiveDay",
    "Change",
    "Consolidated",
    "Cut",
    "DayCount",
    "DecayStats",
    "EmbeddingStats",
    "FileName",
    "Forgotten",
    "Glance",
    "HistoryReport",
    "Hit",
    "JobRecord",
    "Labels",
    "Mode",
    "Notice",
    "PluginRecord",
    "Question",
    "Report",
    "Ruling",
    "Standup",
    "Statement",
    "Status",
    "Stream",
    "Sweep",
    "TypeCount",
    "Work",
    "Working",
    "Workstream",
    "WrittenDown",
    "adds_to",
    "as_markdown",
    "as_text",
    "blame",
    "blame_heading",
    "change_page",
    "check_number",
    "checkpoint_page",
    "choose",
    "describe_failure",
    "drop_plugin_record",
    "folded_texts",
    "git_labels",
    "heading",
    "headline",
    "headline_of",
    "highlighted",
    "history_page",
    "how",
    "labels",
    "listing_line",
    "no_routines",
    "pages",
    "plugin_records",
    "routine_line",
    "size_warning",
    "speaker_of",
    "standing",
    "task_page",
    "term_history",
    "timeline_line",
    "working_line",
]
