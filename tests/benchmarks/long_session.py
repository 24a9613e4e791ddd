"""What one event costs the worker, in a short session and in a very long one."""

import os
import statistics
import time

from tests.benchmarks.timing import verdict
from tests.support import make_repository
from tests.support.sessions import Session, deliver
from tests.support.shortcuts import answer_hook
from totalrecall.core import Core
from totalrecall.home import Home

SIZES = (100, 50_000)
ROUNDS = 5
EVENTS_IN_A_TURN = 20


def work_one_turn(session, number):
    session.prompt(f"Add the report number {number} for the orders of region {number % 17}")
    for step in range(8):
        session.read(f"shop/report_{(number + step) % 300}.py")
        session.edit(f"shop/report_{(number + step) % 300}.py", f"rows = {number}", f"rows = {number} + {step}")
    session.fail("pytest -q", f"FAILED tests/test_report.py::test_{number} - AssertionError: {number} != 0\n1 failed")
    session.run("pytest -q", "12 passed in 0.41s")
    session.reply(f"Added report {number}. It sums the orders of its region, and the tests pass.")


def session_of(core, folder, events):
    """Return a session that has had so many events, and that answers further ones as the worker does."""
    waiting = Session(lambda event, payload: deliver(core, event, payload) and "", folder)
    for number in range(events // EVENTS_IN_A_TURN):
        work_one_turn(waiting, number)
        core.catch_up()
    live = Session(lambda event, payload: answer_hook(core, deliver(core, event, payload)), folder)
    live.id = waiting.id
    return live


def processor_milliseconds(session, number):
    started = time.process_time()
    work_one_turn(session, number)
    return 1000 * (time.process_time() - started) / EVENTS_IN_A_TURN


def run(folder, options):
    os.environ["TOTALRECALL_MODEL_DIR"] = str(folder / "no-model")  # a vector costs the same in any session
    with Core(Home.locate()) as core:
        sessions = [session_of(core, make_repository(folder / f"shop{size}"), size) for size in SIZES]
        rounds = [[processor_milliseconds(one, 10**6 + number) for one in sessions] for number in range(ROUNDS)]
    short, long = (statistics.median(times) for times in zip(*rounds, strict=True))
    ratio = long / short
    print(
        f"One event: {short:.1f} ms after {SIZES[0]}, {long:.1f} ms after {SIZES[1]:,} = {ratio:.2f} x",
        verdict(ratio, 2),
    )
