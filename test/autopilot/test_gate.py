import cmath
import math
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.hostile_flight import FRAME, LIMITS, HostileFlight, Site

from uav_tracking.autopilot.flight import Flight, Vehicle
from uav_tracking.autopilot.gate import Gate
from uav_tracking.autopilot.guidance import Wish
from uav_tracking.planning.limits import Limits

GAIN = 0.88
FASTEST_TURN = 9.81 * math.tan(math.radians(30)) / 18
angles = st.floats(0, math.tau)
seeds = st.integers(0, 10_000)


def gate_over(site):
    home = (0.0, 0.0, float(site.ground(0.0, 0.0)))
    return Gate(Limits(LIMITS, site.mission, site.terrain, FRAME, home), site.terrain is not None)


def flying(position, heading, wind=0j, up=70.0, turn_rate=0.0):
    return Flight(position, up, cmath.rect(18, heading), wind, turn_rate, 18 + abs(wind))


def px4_turn_rate(flight, passed):
    """What PX4 makes of a setpoint whose line runs through the aircraft."""
    course = cmath.phase(passed.velocity)
    heading = course - math.asin((flight.wind * cmath.rect(1, -course)).imag / 18)
    return GAIN * math.sin(heading - cmath.phase(flight.air))


@settings(max_examples=200)
@given(
    seeds,
    st.complex_numbers(max_magnitude=800),
    angles,
    st.complex_numbers(max_magnitude=12),
    st.floats(-1000, 1000),
    st.builds(Wish, st.floats(allow_nan=False), st.floats(allow_nan=False)),
    st.complex_numbers(max_magnitude=60),
)
def test_any_wish_from_any_state_gives_a_setpoint_within_the_limits(seed, position, heading, wind, up, wish, offset):
    site = Site(Random(seed), fenced=seed % 3 > 0, hilly=seed % 2)
    room = site.clearance(position.real, position.imag)
    assume(room > 0)
    flight, vehicle = flying(position, heading, wind, up), Vehicle(position + offset, 5j)
    passed = gate_over(site).filter(flight, wish, vehicle, GAIN)
    x, y, z = passed.position
    assert site.clearance(x, y) > -0.01
    assert LIMITS.floor < z - site.ground(x, y) < LIMITS.ceiling
    assert ((complex(x, y) - position) / passed.velocity).imag == pytest.approx(0, abs=1e-6)
    assert abs(px4_turn_rate(flight, passed)) <= FASTEST_TURN + 1e-9
    if room > LIMITS.stand_off + 6:
        assert abs(complex(x, y) - vehicle.position) >= LIMITS.stand_off


@settings(max_examples=25)
@given(seeds, angles, st.complex_numbers(max_magnitude=8), st.lists(st.floats(-1, 1), min_size=4, max_size=4))
def test_no_run_of_wishes_leads_out_of_the_fence(seed, heading, wind, turns):
    site = Site(Random(seed), fenced=seed % 4 > 0, hilly=False)
    gate, flight = gate_over(site), flying(0j, heading, wind)
    assume(not gate.lacks_room(flight, 0.0))
    for step in range(400):
        passed = gate.filter(flight, Wish(turns[step // 100] ** 5, 70.0), None, GAIN)
        flight = flight.after(0.25, flight.turn_rate + 0.5 * (px4_turn_rate(flight, passed) - flight.turn_rate))
        assert site.clearance(flight.position.real, flight.position.imag) > 15


@pytest.mark.parametrize("heading", np.arange(0, 6.3, 0.7))
def test_it_stays_inside_when_a_gust_leaves_no_circle_that_fits(heading):
    gate, flight = gate_over(Site(Random(0), False, False)), flying(360 + 0j, heading, wind=5 + 0j)
    flight = flight._replace(fastest=40.0)
    for _ in range(200):
        passed = gate.filter(flight, Wish(0.0, 70.0), None, GAIN)
        flight = flight.after(0.25, flight.turn_rate + 0.5 * (px4_turn_rate(flight, passed) - flight.turn_rate))
        assert abs(flight.position) < LIMITS.home_radius


@pytest.mark.parametrize("east", [385.0, 400.0, 420.0])
def test_it_does_not_waver_between_left_and_right_when_head_on_to_the_fence(east):
    gate, rates = gate_over(Site(Random(0), False, False)), []
    for step in range(6):
        flight = flying(complex(east), 0.03 * (-1) ** step, wind=5 + 0j)
        rates.append(gate.filter(flight, Wish(0.0, 70.0), None, GAIN).turn_rate)
    assert rates == pytest.approx([FASTEST_TURN] * 6)


def test_a_wish_within_the_limits_is_left_alone():
    flight = flying(100j, 1.0, wind=3 - 4j)
    passed = gate_over(Site(Random(0), False, False)).filter(flight, Wish(-0.2, 83.0), Vehicle(-100j, 0j), GAIN)
    assert (passed.position, passed.limit) == ((0, 100, 83), "")
    assert px4_turn_rate(flight, passed) == pytest.approx(-0.2)


def test_it_turns_from_a_target_that_comes_head_on():
    gate, flight, car = gate_over(Site(Random(0), False, False)), flying(-250 + 0j, 0.0), 100 + 0j
    for _ in range(200):
        passed = gate.filter(flight, Wish(0.0, 70.0), Vehicle(car, -13 + 0j), GAIN)
        flight, car = flight.after(0.1, px4_turn_rate(flight, passed)), car - 1.3
        assert abs(flight.position - car) > LIMITS.stand_off


@pytest.mark.parametrize("seed", [1, 2, 7, 100])
def test_hostile_flights(seed):
    verdict = HostileFlight(seed).fly()
    assert verdict.broken() == []
    assert verdict.counts["steps in Offboard"] > 3000
    assert verdict.counts["pilot takeover"] == verdict.counts["planner killed"] == verdict.counts["NaN plans"] == 1


def test_the_judge_of_those_flights_catches_a_gate_that_lets_all_through(monkeypatch):
    monkeypatch.setattr(Gate, "_turn", lambda gate, flight, wished, vehicle: (wished, -1000.0, 1000.0, ""))
    assert {"aircraft clearance", "setpoint height"} <= set(HostileFlight(0).fly().broken())
