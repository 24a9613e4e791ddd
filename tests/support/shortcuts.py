"""Operations that many tests call, in one line each."""

import time

from totalrecall.operations.briefing import AnswerHook, Brief
from totalrecall.operations.exchanging import Import


def briefing_of(core, project, most_tokens=None):
    return Brief(project=project, most_tokens=most_tokens).run(core).render()


def answer_hook(core, record):
    """Answers as the worker does, which then goes on to store the event."""
    answer = AnswerHook(record=record, deadline=time.monotonic() + 60).run(core)
    core.drain(60)
    return answer


def import_into(core, source, *, dry_run=False):
    return Import(dry_run=dry_run).run(core, source)
