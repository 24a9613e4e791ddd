"""The tools that answer a developer's questions."""

from totalrecall.mcp.toolbox import Call, ProjectTool, Tool, fit
from totalrecall.operations.asking import BlameFile, ListRoutines, TraceTerm
from totalrecall.operations.models import takes
from totalrecall.operations.results import (
    blame_heading,
    change_page,
    history_page,
    no_routines,
    routine_line,
    working_line,
)
from totalrecall.operations.system import ListWorking


@takes(BlameFile)
class Blame(ProjectTool):
    """Learn why a file or a line is as it is: the tasks that changed it, what was asked, the reason and the commit."""

    name = "blame"

    def run(self, call: Call) -> str:
        found = self.build(BlameFile, project=call.project(self.project)).run(call.core)
        entries = [f"- {change_page(change)}" for change in found.changes]
        footer = "Open any id with get_observations." if entries else ""
        return fit(blame_heading(found), entries, lambda left: f"{left} earlier ones did not fit.", footer)


@takes(ListRoutines)
class How(ProjectTool):
    """Get the commands that test, lint, build or run this project, learned from runs that passed."""

    name = "how"

    def run(self, call: Call) -> str:
        asking = self.build(ListRoutines, project=call.project(self.project))
        if not (lines := [f"- {routine_line(one, call.core.clock())}" for one in asking.run(call.core)]):
            return no_routines(asking.topic or "")
        return fit("Commands that have passed here:", lines, lambda left: f"{left} more did not fit.")


@takes(TraceTerm)
class History(ProjectTool):
    """Learn when a name or a decision came, changed and went, and why, from commits and sessions."""

    name = "history"

    def run(self, call: Call) -> str:
        heading, *lines = history_page(self.build(TraceTerm, project=call.project(self.project)).run(call.core))
        return fit(heading, lines, lambda left: f"{left} later ones did not fit.")


class WorkingNow(ProjectTool):
    """See what other live sessions are doing."""

    name = "working_now"

    def run(self, call: Call) -> str:
        found = ListWorking(project=call.project(self.project)).run(call.core)
        others = [one for one in found if one.session != call.caller.session]
        lines = [f"- {working_line(one, call.core.clock(), call.folder)}" for one in others]
        heading = "Other sessions at work:" if call.caller.session else "Sessions at work, of which one may be this:"
        return (
            fit(heading, lines, lambda left: f"{left} more did not fit.") if lines else "No other session is at work."
        )


TOOLS: list[type[Tool]] = [Blame, History, How, WorkingNow]
