import random
from collections import Counter

from totalrecall.model.records import Scope
from totalrecall.operations.projects import MergeProjects
from totalrecall.times import DAY, HOUR, day_start, local_day


def test_running_counts_agree_with_the_memories_after_any_change(core, clock, time_zone):
    chance, memories = random.Random(1), core.store.memories
    with core.store.transaction():
        for number in range(700):
            fields = {"files_modified": [f"{chance.randrange(5)}.py"], "concepts": [chance.choice("abc")]}
            at = clock() - chance.randrange(120) * HOUR
            core.save.observation(
                chance.choice("xyz"), type=chance.choice("pq"), title=f"n{number}", content="", created_at=at, **fields
            )
    for memory_id in chance.sample(range(1, 700), 90):
        chance.choice(
            [
                core.forgetting.forget,
                lambda memory_id: core.reviewing.judge(memory_id, "wrong"),
                lambda memory_id: core.editing.update(memory_id, {"type": "r", "files": [], "content": "longer"}),
                lambda memory_id: core.store.file_links.mark_stale([memory_id], True),
            ]
        )(memory_id)
    MergeProjects(source="z", target="x").run(core)
    time_zone("Asia/Kathmandu")  # three quarters past the hour

    analytics, since = core.store.analytics, day_start(local_day(clock() - 2 * DAY))
    for scope in (Scope(), Scope(project_id=core.projects.id_of("x")), Scope(since=since)):
        found = memories.newest(scope, 1000)
        assert dict(analytics.by_type(scope)) == Counter(m.type for m in found)
        assert {(path, project): count for path, count, project in analytics.hotspots(scope, 99)} == Counter(
            (path, m.project) for m in found for path in m.files_modified
        )
        assert analytics.captured_tokens(scope) == sum(m.tokens for m in found)
        assert analytics.stale(scope) == sum(m.stale for m in found)
    days = Counter((local_day(m.created_at).isoformat(), m.project) for m in found)
    assert analytics.by_day(scope) == [(*place, count) for place, count in sorted(days.items())]


def test_a_forgotten_name_leaves_the_counts(core, home):
    saved = core.save.observation(
        "x", type="note", title="t", content="", concepts=["bluefinch"], files_modified=["bluefinch.py"]
    )
    core.store.analytics.tally()
    core.forgetting.forget(saved.id)
    assert b"bluefinch" not in home.database.read_bytes()
