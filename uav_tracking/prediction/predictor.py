"""The belief about one vehicle, in the map's frame: a particle filter over timed routes."""

import math
from typing import NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.prediction.evidence import Evidence
from uav_tracking.prediction.intent import Intent
from uav_tracking.prediction.matching import OFF_ROAD, Match, Matcher
from uav_tracking.prediction.model import Model
from uav_tracking.prediction.motion import Motion, Routes
from uav_tracking.prediction.pace import Pace
from uav_tracking.prediction.parameters import PredictionParameters
from uav_tracking.prediction.samples import Samples, draw
from uav_tracking.prediction.seeding import Seeder
from uav_tracking.roads.graph import RoadMap
from uav_tracking.roads.mission import Mission

MATCH_PERIOD = 1.0
SHORTEST_STEP = 0.4
LONGEST_STEP = 120.0
"""After more seconds than this between two updates, the clock has jumped."""
WIDEST_SEARCH = 2000.0

UNFORESEEN = 0.001
"""The chance per second that the target does something which no sample does."""
STILL_AT_THE_START = 0.05
"""The share of the belief that returns to the start region each second, until the first sighting."""

DOUBT_TO_ACT_ON = 0.04
FRESH_SHARE = 0.1
SETTING_OFF = 0.3
"""The share of the samples in the start region that are driving."""
UNFORESEEN_REPORT = 0.02
FALSE_REPORT = 0.0005
"""Weights after a report: of fresh samples in the sensor's field, and of the old ones outside it."""

LONG_LOSS = 8.0
GLIMPSE = 4.0
FALSE_GLIMPSE = 0.04
"""A glimpse is as likely false as true if the belief had no more than this weight near it."""
NEAR = 40.0
SECOND_THOUGHTS = 12.0
DISOWNED = 20.0
"""For so many seconds geolocation may take back a vehicle that it found, which sets these odds against it."""

MISPLACED = 25.0
"""A sighting beside the roads may be so many metres out, whatever its covariance says."""


class Sighting(NamedTuple):
    time: float
    position: Array
    """(3,)"""
    velocity: complex
    sigma: float


class _BeforeGlimpse(NamedTuple):
    """What was believed until the target was found again at `time`, and the odds that this still holds."""

    time: float
    samples: Samples
    last_known: tuple[float, complex]
    odds: float


class Predictor:
    def __init__(
        self,
        parameters: PredictionParameters,
        model: Model,
        roads: RoadMap | None,
        mission: Mission,
        terrain: Terrain | None,
        frame: LocalFrame | None,
        random: np.random.Generator,
    ) -> None:
        """With no `frame`, nothing that lies on the Earth can be used: the roads, mission and terrain must be empty."""
        self._parameters, self._model, self._roads, self._random = parameters, model, roads, random
        self._terrain, self._frame = terrain, frame
        self._matcher = Matcher(roads) if roads else None
        self.intent = Intent(roads, mission, model, parameters.alpha) if roads else None
        self.pace = Pace(model, parameters.speed)
        self._seeder = Seeder(roads, self.intent, self.pace, random)
        self._motion = Motion(roads, model, self.intent, self.pace, random)
        self._start = mission.start.outline(frame) if frame and mission.start else None
        self._sensors = {s.name: (complex(*s.centre(frame)), s.radius) for s in mission.sensors} if frame else {}
        self.evidence = Evidence(parameters, model, roads, self._sensors)

        self.samples: Samples | None = None
        self.shares: Array = np.ones(1)
        """The posterior over the hypotheses of `intent`."""
        self._time = -math.inf
        self._unused: Sighting | None = None
        self._matched = -math.inf
        self._last_known: tuple[float, complex] | None = None
        self._ground = np.zeros(3)
        """A point that is known to lie on the ground."""
        self._reports: dict[str, float] = {}
        """The time of each sensor's report that is yet to be used."""
        self._doubt = 0.0
        self._before_glimpse: _BeforeGlimpse | None = None

    def see(self, sighting: Sighting) -> None:
        if self._model.doubts_glimpses:
            self._keep_if_glimpse(sighting)
        self._unused = sighting
        self.evidence.seen(sighting.time)
        if self._matcher and self.intent and abs(sighting.time - self._matched) >= 0.95 * MATCH_PERIOD:
            self._matched = sighting.time
            self.intent.observe(self._matcher.add(sighting.position[:2], sighting.velocity, sighting.sigma))
        edge = self._matcher.edge if self._matcher else OFF_ROAD
        ease = 1.0 if edge == OFF_ROAD else self._motion.ease(edge)
        self.pace.add(sighting.time, abs(sighting.velocity) / ease)

    def guess(self, rough: Sighting) -> None:
        """Takes where the target is thought to be. It counts only if nothing better is known, as after a restart."""
        if self._last_known is None and self._unused is None:
            centre, self._ground = complex(*rough.position[:2]), rough.position
            radius = min(max(2 * rough.sigma, 20.0), WIDEST_SEARCH)
            behind = centre - 60 * rough.velocity
            self._begin(self._seeder.in_disc(self._parameters.samples, centre, radius, behind), rough.time)
            self._last_known = (rough.time - radius / self.pace.cruise, centre)

    def disown(self, time: float) -> None:
        """The vehicle that was just found was not the target after all."""
        if self._before_glimpse and abs(time - self._before_glimpse.time) < SECOND_THOUGHTS:
            self._before_glimpse = self._before_glimpse._replace(odds=DISOWNED)

    def report(self, sensor: str, time: float) -> None:
        self._reports[sensor] = time
        self.evidence.heard(sensor, time)

    def predict(self, now: float, ahead: Array) -> Routes | None:
        """Takes in what came since the last call, and gives the routes of `samples` at (T,) times `ahead` of now."""
        seen = self._unused is not None
        if self._unused:
            self._begin_at(self._unused._replace(time=min(self._unused.time, now)))
        elif self.samples is None and self._start is not None:
            self._begin(self._at_the_start(self._parameters.samples, self._start), now)
        if seen and self._last_known:
            self._reports = {name: time for name, time in self._reports.items() if time > self._last_known[0] + 0.5}
        if self.samples is not None and not 0 <= now - self._time <= LONGEST_STEP:
            self._follow_clock(now)
        if self.samples is not None and self._before_glimpse and not seen:
            self._restore(self.samples, self._before_glimpse)
        if self.samples is not None and now - self._time >= SHORTEST_STEP:
            self._carry_on(self.samples, now)
        for sensor in sorted(self._reports, key=self._reports.__getitem__):
            self._hear(sensor, now)
        self._reports.clear()
        return None if self.samples is None else self._motion.routes(self.samples, now - self._time + ahead)

    def heights(self, points: Array) -> Array:
        """Of the ground under (N,) points. Only the terrain's differences count, since its datum is unknown."""
        if not (self._terrain and self._frame):
            return np.full(len(points), self._ground[2])
        places = self._frame.to_global(np.r_[complex(*self._ground[:2]), points][:, None].view(float))
        heights = self._terrain.heights(places)
        return np.asarray(heights[1:] - heights[0] + self._ground[2])

    def _keep_if_glimpse(self, sighting: Sighting) -> None:
        if (before := self._before_glimpse) and (since := abs(sighting.time - before.time)) > GLIMPSE:
            self._before_glimpse = before._replace(odds=0.0) if since < SECOND_THOUGHTS else None
        known = None if self._unused else self._last_known
        if not known or self.samples is None:
            return
        if sighting.time - known[0] > LONG_LOSS and abs(sighting.time - self._time) < LONGEST_STEP:
            samples = self._motion.after(self.samples, sighting.time - self._time)
            expected = samples.weights @ (np.abs(samples.points - complex(*sighting.position[:2])) < NEAR)
            odds = FALSE_GLIMPSE / max(float(expected), FALSE_GLIMPSE)
            self._before_glimpse = _BeforeGlimpse(sighting.time, samples, known, odds)

    def _restore(self, samples: Samples, before: _BeforeGlimpse) -> None:
        """The target is lost again at once, so the belief from before gets its share back."""
        self._before_glimpse = None
        if before.odds:
            earlier = self._motion.after(before.samples, min(self._time - before.time, LONGEST_STEP))
            both = samples.joined(earlier.weighed(earlier.weights, before.odds))
            self.samples = both.resampled(len(samples.weights), self._random)
        if before.odds == DISOWNED:
            self._last_known = before.last_known

    def _follow_clock(self, now: float) -> None:
        if self._last_known:
            self._last_known = (self._last_known[0] + now - self._time, self._last_known[1])
        self._time = now

    def _begin_at(self, sighting: Sighting) -> None:
        time, position, velocity, sigma = sighting
        matches = self._matcher.matches(position[:2], velocity, sigma) if self._matcher else []
        if not self._model.off_road:
            matches = [match for match in matches if match.edge != OFF_ROAD]
        elif self._matcher and matches and matches[0].edge == OFF_ROAD:
            places = self._matcher.places(position[:2], velocity, max(sigma, MISPLACED))
            matches += [Match(cost, edge, offset, ()) for edge, offset, cost in places]
        if self.intent and self.intent.habits and matches and matches[0].edge != OFF_ROAD:
            self.intent.habits.refresh(matches[0].edge)
        self.pace.refresh()
        point = complex(*position[:2])
        self._begin(self._seeder.at_sighting(self._parameters.samples, point, velocity, sigma, matches), time)
        if self.intent and matches:
            self.shares = self.intent.posterior(matches[0].trail)
        self._unused, self._last_known, self._ground = None, (time, point), position

    def _begin(self, samples: Samples, time: float) -> None:
        self.samples, self._time, self._doubt = samples, time, 0.0
        if self.intent:
            self.shares = self.intent.posterior()

    def _at_the_start(self, count: int, outline: Array) -> Samples:
        samples = self._seeder.in_area(count, outline)
        return samples._replace(scales=samples.scales * (self._random.random(count) < SETTING_OFF))

    def _carry_on(self, samples: Samples, now: float) -> None:
        """Drives the samples up to `now`, about a second at a time, and weighs them by what was not found."""
        duration = now - self._time
        steps = max(round(duration), 1)
        samples, routes = self._motion.driven(samples, np.arange(1, steps + 1) * (duration / steps))
        samples, likelihood = self.evidence.unnoticed(samples, routes, self._time, duration / steps, self.heights)
        credit = float(samples.weights @ likelihood)
        self._time = now
        self.samples = self._renewed(
            samples.weighed(np.maximum(samples.weights * likelihood, 1e-300)), duration, credit
        )
        if likelihood.min() < 1:
            self._tally(self.samples)

    def _renewed(self, samples: Samples, duration: float, credit: float) -> Samples:
        """Resamples when few samples hold the weight, and adds fresh ones as the old ones lose credit.

        `credit` is the likelihood of the last `duration` seconds' evidence under the samples.
        """
        count = self._parameters.samples
        waiting = self._last_known is None and self._start is not None
        if waiting or self._model.empty_looks:
            doubt = 1 - (1 - self._doubt) * math.exp(-duration * (STILL_AT_THE_START if waiting else UNFORESEEN))
            self._doubt = min(doubt / (doubt + (1 - doubt) * credit), 0.99)
        if self._doubt < DOUBT_TO_ACT_ON:
            return (
                samples if count * (samples.weights @ samples.weights) < 2 else samples.resampled(count, self._random)
            )
        wanted = math.ceil(count * max(FRESH_SHARE, self._doubt / 2))
        if self._last_known:
            since, point = self._last_known
            reach = min(50.0 + self.pace.cruise * abs(self._time - since), WIDEST_SEARCH)
            fresh = self._seeder.in_disc(wanted, point, reach, point)
        else:
            assert self._start is not None
            fresh = self._at_the_start(wanted, self._start)
        odds, self._doubt = self._doubt / (1 - self._doubt), 0.0
        return samples.resampled(count - wanted, self._random).joined(fresh.weighed(fresh.weights, odds))

    def _hear(self, sensor: str, now: float) -> None:
        """Keeps the samples in the sensor's field, and adds some there in case there are none."""
        (centre, radius), count = self._sensors[sensor], self._parameters.samples
        age = min(max(now - self._reports[sensor], 0.0), LONGEST_STEP)
        radius += self.pace.cruise * age
        fresh = self._seeder.in_disc(count, centre, radius, self._last_known[1] if self._last_known else None)
        if self.samples is not None:
            points = self._motion.routes(self.samples, np.array([now - self._time])).points[:, 0]
            weights = self.samples.weights * np.where(np.abs(points - centre) < radius, 1.0, FALSE_REPORT)
            fresh = fresh.weighed(fresh.weights, UNFORESEEN_REPORT)
            both = self.samples._replace(weights=weights).joined(fresh)
            fresh = both.take(draw(both.weights, count, self._random)).weighed(np.ones(count))
        self._begin(fresh, now)
        if not self._last_known or abs(self._last_known[1] - centre) > 1.0 or now - self._last_known[0] > 30.0:
            self._last_known = (now - age, centre)
        if self.intent and self._model.goals != "learnt":
            fresh.intents[:] = draw(self.intent.prior, count, self._random)
        self._tally(fresh)

    def _tally(self, samples: Samples) -> None:
        if self.intent and self._model.goals == "learnt":
            self.shares = np.bincount(samples.intents, samples.weights, len(self.intent.prior))
