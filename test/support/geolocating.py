"""Simulated flights under a pilot, recorded once and then given to geolocation in any way."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from uav_tracking import config as configuration
from uav_tracking.chain import Chain, Site, build
from uav_tracking.geolocation.hindsight import Hindsight
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.tracking import Target, TrackState
from uav_tracking.parameters import changed
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.mission import Mission
from uav_tracking.roads.town import town
from uav_tracking.roads.ways import Way, assemble
from uav_tracking.simulation.parameters import SimulatorParameters
from uav_tracking.simulation.simulator import Simulator

OPEN_LOOP = {"pilot": "orbit", "camera.blackout_every": 0.0}
ALONE = {"parked": 0.0, "oncoming": 0.0}
KEEPING_PACE = ALONE | {"target.speed": 13.0, "target.stop_share": 0.0, "target.roam": 9000.0, "aircraft.wind": 1.0}
"""On `long_road`, a target so fast that the aircraft flies nearly straight beside it."""


@cache
def long_road():
    places = [(45.0 + 0.005 * index, 7.0 + 0.02 * index) for index in range(12)]
    return assemble([Way(range(len(places)), places, {"highway": "primary", "maxspeed": "70"})])


@cache
def open_town():
    """The built-in town with nothing to hide behind."""
    roads = town()
    return replace(roads, buildings=Buildings.of(), tunnels=np.zeros_like(roads.tunnels))


def model_of(heights):
    """Terrain around the built-in town, from a function of metres east and south of it."""
    frame, step = open_town().frame, 20.0 / 111_195
    across = step / np.cos(np.radians(frame.lat))
    south, east = np.indices((201, 201)) * 20.0 - 2000.0
    return Terrain(heights(east, south), frame.lat + 100 * step, frame.lon - 100 * across, step, across)


@dataclass
class Flight:
    simulator: Simulator
    steps: list
    """The time, and the messages that had arrived since the step before."""
    times: np.ndarray
    positions: np.ndarray
    visible: np.ndarray

    def errors(self, times, positions):
        """(N, 2) east and north."""
        return positions[:, :2] - np.column_stack([np.interp(times, self.times, axis) for axis in self.positions.T[:2]])

    def scored(self, times, after=0.0, until=np.inf, visible=True):
        """Which moments lie within `times`, with the target visible, or not."""
        elapsed = self.times - self.times[0]
        scored = (self.visible == visible) & (elapsed >= after) & (elapsed < until)
        return scored & (self.times >= times[0]) & (self.times <= times[-1])

    def misses(self, times, positions, after=0.0, until=np.inf, visible=True):
        """Metres off at each scored moment."""
        scored = self.scored(times, after, until, visible)
        said = np.column_stack([np.interp(self.times[scored], times, axis) for axis in positions.T[:2]])
        return np.linalg.norm(said - self.positions[scored, :2], axis=1)


@dataclass
class Followed:
    flight: Flight
    chain: Chain
    said: list
    hindsight: Hindsight | None

    def of(self, kind):
        return [message for message in self.said if type(message) is kind]

    def misses(self, after=0.0, until=np.inf):
        targets = self.of(Target)
        times, positions = np.array([row.time for row in targets]), np.array([row.position for row in targets])
        return self.flight.misses(times, positions, after, until)

    def searching(self, after=0.0):
        """For each of `misses`, whether it was a guess."""
        times, guesses = zip(*((row.time, row.state is TrackState.SEARCHING) for row in self.of(Target)), strict=True)
        return np.interp(self.flight.times[self.flight.scored(times, after)], times, guesses) > 0

    def surprises(self):
        """How many of its own standard deviations off each row is that claims to be tracking."""
        rows = [row for row in self.of(Target) if row.state is TrackState.TRACKING]
        errors = self.flight.errors([row.time for row in rows], np.array([row.position for row in rows]))
        weights = np.linalg.inv([row.covariance[:2, :2] for row in rows])
        return np.sqrt(np.einsum("ni,nij,nj->n", errors, weights, errors))


def record(duration, seed=0, changes=None, roads=None, terrain=None, mission=None, blackouts=None):
    parameters = changed(SimulatorParameters(), OPEN_LOOP | (changes or {}))
    simulator = Simulator(parameters, roads or open_town(), mission or Mission(), terrain, seed, blackouts=blackouts)
    steps, truths = [], []
    for sensed, _ in simulator.fly(Chain([]), duration):
        steps.append((simulator.time, sensed))
        truths.append(simulator.truth)
    columns = ([getattr(truth, name) for truth in truths] for name in ("time", "position", "visible"))
    return Flight(simulator, steps, *map(np.array, columns))


def follow(flight, changes=None, roads=None, terrain=None, steps=None, hindsight=False):
    """Runs geolocation and recovery over a flight, or over `steps` made from its own."""
    config, site = configuration.changed(configuration.Config(), changes or {}), Site(roads, Mission(), terrain)
    chain = Chain(build(name, config, site) for name in ("geolocation", "recovery"))
    smoother = Hindsight(chain.stages[0]) if hindsight else None
    said = []
    for time, sensed in flight.steps if steps is None else steps:
        for message in sensed:
            said += chain.add(message)
        said += chain.advance(time)
    return Followed(flight, chain, said, smoother)
