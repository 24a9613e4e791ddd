import os
import signal

import pytest

from tests.support import eventually
from totalrecall.service.control import WorkerControl
from totalrecall_tray.icon import TILES, draw_icon
from totalrecall_tray.supervisor import Supervisor


@pytest.fixture
def supervised(home, clock):
    control, gave_up = WorkerControl(home), []
    supervisor = Supervisor(control, lambda: gave_up.append(True), lambda: clock.now / 1000)

    def after(seconds):
        supervisor.tick()
        clock.advance(seconds=seconds)
        supervisor.tick()

    return control, after, gave_up


@pytest.mark.posix
def test_it_adopts_a_worker_restarts_it_with_back_off_and_then_gives_up(worker, supervised):
    control, after, gave_up = supervised
    adopted = worker.address()
    after(100)
    assert control.address() == adopted
    for delay in (2, 8, 30, None):
        os.kill(control.address().pid, signal.SIGKILL)
        eventually(lambda: not (control.is_alive or control.is_starting))
        if delay:
            after(delay - 1)
            assert not control.is_starting
            after(1)
            eventually(control.address)
    after(1000)
    after(1000)
    assert (gave_up, control.is_starting) == ([True], False)


def test_a_stopped_worker_stays_stopped(no_worker, supervised):
    control, after, gave_up = supervised
    after(1000)
    assert (gave_up, control.is_starting, control.is_alive) == ([], False, False)


def test_the_icon_stands_out_on_light_and_dark_panels():
    def luminance(colour):
        return sum(
            weight * (value / 255) ** 2.2 for weight, value in zip((0.2126, 0.7152, 0.0722), colour, strict=False)
        )

    for state in TILES:
        tile = luminance(draw_icon(state, 22).getpixel((11, 1)))
        assert min(1.05 / (tile + 0.05), (tile + 0.05) / 0.05) >= 3
    assert len({draw_icon(state, 22).convert("L").point(lambda v: v > 200).tobytes() for state in TILES}) == 4
