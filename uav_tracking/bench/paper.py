"""The `paper` setting: a square view below an aircraft with no turn limit, and a target that strays and evades."""

import cmath
from itertools import groupby
from random import Random

import numpy as np

from uav_tracking.bench.dqn import DeepQ
from uav_tracking.bench.pilots import FreeFlight, RoadPilot, SearchPilot
from uav_tracking.bench.scenario import Scenario
from uav_tracking.bench.trial import Film, Outcome, Trial, site_of
from uav_tracking.chain import build
from uav_tracking.messages.search import Belief
from uav_tracking.messages.sensors import SensorReport
from uav_tracking.messages.tracking import Footprint, Origin, Target, TrackState
from uav_tracking.planning.airframe import State
from uav_tracking.planning.road_follower import Router
from uav_tracking.planning.road_search import RoadSearch
from uav_tracking.simulation.driver import mission_driver

POSITION_SIGMA, SPEED_SIGMA = 2.0, 0.5
COVARIANCE = np.diag(np.square([POSITION_SIGMA, POSITION_SIGMA, SPEED_SIGMA, SPEED_SIGMA]))
CORNERS = np.array([(-0.5, -0.5, 0.0), (0.5, -0.5, 0.0), (0.5, 0.5, 0.0), (-0.5, 0.5, 0.0)])
OVERHEAD = 10_000.0
"""The square is seen from straight above, so buildings hide nothing."""


def journey(trial: Trial, film: Film | None = None, router: Router | None = None) -> Outcome:
    """While the target is in view every method flies straight at it. They differ only once it is lost."""
    config, scenario, site = trial.config, trial.scenario, site_of(trial.map)
    roads, mission, speed, seed = site.roads, site.mission, config.limits.airspeed, config.seed
    assert roads is not None
    driver = mission_driver(config.simulator.target, roads, mission, Random(f"{seed} target"))
    covered, noise = _cover(scenario, Random(f"{seed} cover")), Random(f"{seed} noise")
    sensors = [(sensor, complex(*sensor.centre(roads.frame))) for sensor in mission.sensors]
    prediction = build("prediction", config, site)
    prediction.add(Origin(0.0, roads.frame, 0.0))
    pilot: SearchPilot | RoadPilot
    if config.planner.fly_straight:
        pilot = SearchPilot(config.planner, roads, speed, scenario.view, seed)
    elif trial.method == "dqn":
        pilot = RoadPilot(router or DeepQ(roads, speed), roads, speed)
    else:
        pilot = RoadPilot(RoadSearch(config.planner, roads, mission, speed, seed), roads, speed)

    film, belief = film or Film(), None
    aircraft, velocity, known = complex(driver.x, driver.y), 0j, complex(driver.x, driver.y)
    for now in map(float, range(int(scenario.longest))):
        position = complex(driver.x, driver.y)
        offset = position - aircraft
        seen = max(abs(offset.real), abs(offset.imag)) <= scenario.view / 2
        seen = seen and not covered[int(now)] and not roads.tunnels[driver.edge]
        if seen:
            known = position + complex(noise.gauss(0, POSITION_SIGMA), noise.gauss(0, POSITION_SIGMA))
            velocity = complex(*driver.velocity) + complex(noise.gauss(0, SPEED_SIGMA), noise.gauss(0, SPEED_SIGMA))
        if trial.method != "oracle":
            messages: list[object] = [_target(now, [*film.seen[-1:], seen], known, velocity)]
            messages.append(_footprint(now, aircraft, scenario.view))
            messages += [SensorReport(now, each.name) for each, at in sensors if abs(at - position) <= each.radius]
            said = [answer for message in messages for answer in prediction.add(message)]
            belief = next((each for each in (*said, *prediction.advance(now)) if isinstance(each, Belief)), belief)
        film.target.append(position)
        film.aircraft.append(aircraft)
        film.seen.append(bool(seen))
        film.beliefs.append(belief)
        if driver.reached:
            break

        driver.aircraft = (aircraft.real, aircraft.imag)
        if trial.method == "oracle":
            known, velocity = position, complex(*driver.velocity)
        if seen or belief is None:
            aircraft = FreeFlight(speed).towards(State(aircraft, 0.0), known + velocity, 1.0).position
            pilot.forget()
        else:
            aircraft = pilot.fly(now, aircraft, cmath.phase(velocity), belief, 1.0)
        driver.step(0.5)
        driver.step(0.5)
    return _outcome(film.seen)


def _cover(scenario: Scenario, random: Random) -> list[bool]:
    """For each second, whether trees or the like hide the target. No method is told."""
    covered: list[bool] = [False]
    while len(covered) < scenario.longest:
        covered += [False] * round(random.expovariate(1 / scenario.cover_every))
        covered += [True] * round(random.uniform(*scenario.cover_length))
    return covered


def _target(now: float, lately: list[bool], position: complex, velocity: complex) -> Target:
    """`lately`: whether it was seen a second ago, and now."""
    seen = lately[-1]
    state = TrackState.TRACKING if seen else TrackState.COASTING if any(lately) else TrackState.SEARCHING
    place, pace = np.array((position.real, position.imag, 0.0)), np.array((velocity.real, velocity.imag))
    return Target(now, state, 1, place, pace, COVARIANCE if seen else 1e4 * COVARIANCE)


def _footprint(now: float, aircraft: complex, side: float) -> Footprint:
    below = np.array((aircraft.real, aircraft.imag, 0.0))
    return Footprint(now, below + side * CORNERS, np.array((aircraft.real, aircraft.imag, OVERHEAD)))


def _outcome(seen: list[bool]) -> Outcome:
    losses = [len(list(spell)) for in_view, spell in groupby(seen) if not in_view]
    found = len(losses) - (not seen[-1])
    return Outcome(sum(seen) / len(seen), float(len(seen)), len(losses), found, sum(losses) / max(len(losses), 1))
