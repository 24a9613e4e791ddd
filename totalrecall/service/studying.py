"""Having the server that the user named read past sessions for lessons, behind everything else."""

from contextlib import suppress
from functools import partial

from totalrecall.core import Core
from totalrecall.errors import InvalidInput, RecallError
from totalrecall.lessons.digests import Digest, mark_read, unread_digests
from totalrecall.lessons.saving import NewLesson
from totalrecall.times import DAY, MINUTE
from totalrecall.upkeep.jobs import Job, Jobs

JOB = "lessons"
_SENT = "job.lessons.sent"  # the times of the last day's requests
_REST_SECONDS = 20
_MOST_UNUSABLE = 3  # answers in one run


def study_if_due(core: Core) -> float:
    """Run the job, in a thread of its own, as the server may take minutes. Returns how many seconds to rest."""
    every = 10 * MINUTE if core.config.settings.lessons_endpoint else None
    Jobs(core.store, lambda: [Job(JOB, every, partial(_study, core))], core.clock).run_due()
    return _REST_SECONDS


def _study(core: Core) -> None:
    """Read pages up to the day's limit. A page that fails stays unread, and is tried again at the next run."""
    from totalrecall.lessons.endpoint import UnusableAnswer, lessons_in

    if not core.config.settings.lessons_model:
        raise RecallError("No model is named. Run `totalrecall config set lessons.model NAME`.")
    unusable: dict[int, UnusableAnswer] = {}
    for digest in unread_digests(core.store, None, core.clock()):
        settings = core.config.settings
        sent = [at for at in core.store.state.get(_SENT) or [] if 0 <= core.clock() - at < DAY]
        if (
            not settings.lessons_endpoint
            or len(sent) >= settings.lessons_daily_limit
            or len(unusable) >= _MOST_UNUSABLE
        ):
            break
        if digest.session.id in unusable:
            continue
        try:
            lessons = lessons_in(digest.text, settings)
        except UnusableAnswer as error:  # one odd session must not hold up the rest
            unusable[digest.session.id], lessons = error, None
        core.store.state.set(_SENT, [*sent, core.clock()])
        if lessons is not None:
            _keep(core, digest, lessons)
    if unusable:
        raise next(iter(unusable.values()))


def _keep(core: Core, digest: Digest, lessons: list[NewLesson]) -> None:
    session, project = core.store.sessions.get(digest.session.id), core.store.projects.get(digest.session.project_id)
    if not (session and project) or session.is_incomplete > digest.session.is_incomplete:  # forgotten meanwhile
        return
    for lesson in lessons:
        with suppress(InvalidInput):  # the session has given as many as it may
            core.lessons.save(lesson, project, session, core.indexer.query_vector(lesson.text))
    mark_read(core.store, digest.mark, None, core.clock())
