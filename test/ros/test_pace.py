import math

from uav_tracking.ros.pace import DEAD, Pace


def flown(pace, time, walls):
    for wall in walls:
        time += 0.05 * pace.allows(time, 0.05, wall)
    return time


def test_the_flight_starts_once_every_stage_has_been_heard_and_has_found_the_others():
    pace = Pace(["a", "b", "c"], 1.0, math.inf, 0.0)
    pace.hear("a", 0.0, 499.0)
    pace.meet(["a node", "a"], 2)
    assert not pace.allows(100.0, 0.05, 500.0)
    pace.hear("b", 0.0, 500.0)
    pace.hear("c", 0.0, 500.0)
    assert not pace.allows(100.0, 0.05, 500.1)
    pace.meet(["b", "c"], 1)
    assert not pace.allows(100.0, 0.05, 500.2)
    pace.meet(["b", "c"], 2)
    assert pace.allows(100.0, 0.05, 500.3)


def test_the_clock_waits_for_a_stage_that_has_not_heard_it_yet():
    pace = Pace(["deaf"], 10.0, 0.0, 0.0)
    pace.hear("deaf", 0.0, 0.0)
    assert flown(pace, 100.0, [0.0, 0.5, 1.0]) == 100.05


def test_the_clock_waits_for_a_slow_stage_as_long_as_it_lives():
    pace, time = Pace([], 100.0, 0.0, 0.0), 100.0
    for wall in range(2, 60):
        pace.hear("slow", 100.0, wall)
        time = flown(pace, time, [wall])
    assert round(time, 2) == 100.2
    pace.hear("slow", 100.2, 60.0)
    assert flown(pace, time, [60.0]) > time


def test_without_a_stage_time_runs_as_on_the_wall():
    pace = Pace(["dead"], 10.0, 0.0, 0.0)
    pace.hear("dead", 100.0, 0.0)
    waited = flown(pace, 100.0, [step / 10 for step in range(int(DEAD * 10))])
    time = flown(pace, waited, [DEAD + step / 1000 for step in range(2000)])
    assert abs(time - waited - 2.0) < 0.11
    assert pace.absent(DEAD + 2) == ["dead"]


def test_a_stage_is_not_dead_because_the_simulator_was_busy():
    pace = Pace(["slow"], 10.0, 0.0, 0.0)
    assert pace.allows(100.0, 0.05, 0.0)
    pace.hear("slow", 100.0, 0.0)
    assert not pace.allows(101.0, 0.05, 10 * DEAD)
