"""Operations that many tests call, in one line each."""

import time

from totalrecall.operations.briefing import AnswerHook, Brief
from totalrecall.operations.exchanging import Import


def briefing_of(core, project, most_tokens=None):
    return Brief(project=project, most_tokens=most_tokens).run(core).render()


def answer_hook(core, record):
    return AnswerHook(record=record, deadline=time.monotonic() + 60).run(core)


def import_into(core, source, *, dry_run=False):
    return Import(dry_run=dry_run).run(core, source)
