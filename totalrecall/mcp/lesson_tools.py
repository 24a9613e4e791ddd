"""The tools that save lessons, and read past sessions for them."""

from pydantic import Field

from totalrecall.mcp.toolbox import Call, Tool
from totalrecall.operations import lessons
from totalrecall.operations.models import takes
from totalrecall.operations.sessions import FindSession


@takes(lessons.SaveLesson)
class SaveLesson(Tool):
    """Save one thing that a later session would otherwise pay for again: what the user corrected or prefers, what \
failed and what works, a cause that was hard to find. Not what the code or your summary shows, nor what holds only for \
this task. It is recalled when any one of its cues matches."""

    name = "save_lesson"
    effect = "adds"
    always_loaded = True

    session: str | None = Field(None, description="Only for a past session.")

    def run(self, call: Call) -> str:
        project = call.project(None)
        if self.session:
            FindSession(session=self.session).run(call.core)  # the tool must not begin sessions
        save = self.build(lessons.SaveLesson, project=project, session=self.session or call.session(project))
        return save.run(call.core).message


@takes(lessons.ReadPastSessions)
class ReadPastSessions(Tool):
    """Page through digests of this project's past sessions, when the user asks you to learn from them."""

    name = "read_past_sessions"
    effect = "adds"  # a note of how far it has come

    def run(self, call: Call) -> str:
        return self.build(lessons.ReadPastSessions, project=call.project(None)).run(call.core)


TOOLS: list[type[Tool]] = [SaveLesson, ReadPastSessions]
