from totalrecall.service.chores import Pace


def test_a_quiet_worker_looks_less_often_and_work_quickens_it_again():
    pace = Pace(0.2, 2)
    rests = [pace.next_rest() for _ in range(100)]
    assert rests == sorted(rests)
    assert (rests[:5], rests[-1]) == ([0.2] * 5, 2)
    pace.note_work()
    assert pace.next_rest() == 0.2
