"""Which vehicle is the target: choosing it, losing it, and taking it up again."""

import math
from dataclasses import dataclass

import numpy as np

from uav_tracking.geolocation.first_target import FirstTarget
from uav_tracking.geolocation.identity import (
    BESIDE,
    PLACE_AND_SPEED,
    PLAINLY_OTHER,
    QUICK_HITS,
    Lost,
    Traffic,
    is_recognised,
)
from uav_tracking.geolocation.scene import SPEED_SIGMA, Scene
from uav_tracking.geolocation.vehicle import FRESH, STEADY_HITS, Vehicle

CERTAIN, PROBABLE, LIKELY = 0.95, 0.75, 0.3
"""Chances: to adopt a vehicle at once, to adopt it after `EVIDENCE_TIME`, and to ask for a longer look at it."""
POSSIBLE = 0.002
"""The chance that earns a longer look for a vehicle which the detector holds: a search would look away in a second."""
EVIDENCE_TIME = 2.0
LONGEST_LOOK = 5.0
SECOND_THOUGHTS, BETTER = 8.0, 5.0
FOLLOWED_TIME, FOLLOWED_WAY, FOLLOWED_OFF_CENTRE = 12.0, 50.0, 0.3
PROBATION = 1.0
"""Seconds. An adopted vehicle that vanishes sooner was a mistake, and the search goes on as before."""
STRANGER = -6.0
"""The fall in `likeness` since its adoption at which a vehicle is given up as a look-alike."""


@dataclass(frozen=True)
class Choice:
    """The operator pointed at (`east`, `north`), at `time`."""

    time: float
    east: float
    north: float
    radius: float
    until: float


class TargetKeeper:
    def __init__(self, coast: float) -> None:
        self.identity = 0
        """0 until there is a target."""
        self.lost: Lost | None = None
        """The target when it was last seen."""
        self.candidate: Vehicle | None = None
        """Likely to be the target, and not yet confirmed."""
        self.traffic = Traffic()
        self._coast = coast
        self._before_adoption: Lost | None = None
        self._adopted = -math.inf
        self._least_likeness = -math.inf
        self._first = FirstTarget()
        self._weighed_against: Lost | None = None
        self._choice: Choice | None = None

    def saw(self, scene: Scene, time: float) -> None:
        """The vehicle in the target's place has just had a box."""
        spread = scene.covariance(0).take(PLACE_AND_SPEED, axis=0).take(PLACE_AND_SPEED, axis=1)
        east, north, _, v_east, v_north = scene.kinematics(0)
        self.lost = Lost(time, np.array((east, north, v_east, v_north)), spread, scene.vehicles[0].likeness > 0)
        self.candidate = None

    def choose(self, scene: Scene, choice: Choice) -> None:
        """Lets go of the present target at once, and searches where the operator pointed."""
        scene.release(as_neighbour=scene.vehicles[0].last_seen > choice.time - FRESH)
        for vehicle in scene.vehicles:
            vehicle.beside_target, vehicle.likeness = 0, 0.0
        variances = np.square([choice.radius / 2, choice.radius / 2, SPEED_SIGMA / 2, SPEED_SIGMA / 2])
        self.resume(
            self.identity + 1, Lost(choice.time, np.array([choice.east, choice.north, 0, 0]), np.diag(variances))
        )
        self._choice = choice

    def resume(self, identity: int, lost: Lost) -> None:
        self.identity, self.lost = identity, lost
        self.candidate = self._before_adoption = self._choice = None

    def give_up(self, scene: Scene, time: float) -> None:
        """Empties the target's place once it has coasted for long enough."""
        target = scene.vehicles[0]
        if target.identity and time - target.last_seen > self._coast:
            if self._is_on_probation(target):
                target.identity, self.lost = 0, self._before_adoption
            scene.release(as_neighbour=False)

    def review(self, scene: Scene, time: float, may_pick: bool) -> None:
        """After each picture: puts another of its vehicles in the target's place, if there is reason to."""
        if self._is_a_stranger(scene.vehicles[0], time):
            self.lost, self._before_adoption = self._before_adoption, None
            scene.release(as_neighbour=True)
            scene.vehicles[-1].beside_target = BESIDE
        target = scene.vehicles[0]
        if self._choice and time > self._choice.until:
            self._choice = None
        if target.last_seen == time:
            index = self._better(scene, time)
        elif self._choice:
            index = self._nearest(scene, time, self._choice)
        elif self.lost:
            index = self._found_again(scene, time, self.lost) or self._followed(scene, time)
        else:
            index = self._first.pick(scene.vehicles, time) if may_pick else 0
        if index and scene.vehicles[index].last_seen == time:
            if target.last_seen == time or self._is_on_probation(target):
                target.identity = 0
            else:
                self._before_adoption = None if self._choice else self.lost
            self.identity = scene.vehicles[index].identity = max(self.identity, 1)
            self._adopted, self._choice = time, None
            self._least_likeness = scene.vehicles[index].likeness + STRANGER
            scene.adopt(index)
        if scene.vehicles[0].last_seen == time:
            self.saw(scene, time)

    def _is_on_probation(self, target: Vehicle) -> bool:
        return bool(target.identity and self._before_adoption and target.last_seen - target.first_seen < PROBATION)

    def _is_a_stranger(self, target: Vehicle, time: float) -> bool:
        """It was just taken for the lost target, and the detector holds it only now and then, as a look-alike.

        One that is never held is another vehicle only if the detector held the target, and still knows its looks.
        """
        if not (target.identity and (lost := self._before_adoption) and time - self._adopted < SECOND_THOUGHTS):
            return False
        telling = target.likeness > -target.hits or (lost.held and self.traffic.appearance_known)
        return telling and target.likeness < self._least_likeness

    def _weighed(self, scene: Scene, time: float, lost: Lost, indices: list[int]) -> int:
        """The likeliest of these. Only a vehicle's first moments say where it came from, so its odds then stay."""
        if lost is not self._weighed_against:
            self._weighed_against = lost
            for other in scene.vehicles[1:]:
                other.odds = 0.0
        changing = [
            index
            for index in indices
            if (vehicle := scene.vehicles[index]).last_seen == time
            and (
                time - vehicle.first_seen < EVIDENCE_TIME
                or vehicle.hits <= STEADY_HITS
                or self.traffic.appearance_known
                or not vehicle.odds
            )
        ]
        if changing:
            self.traffic.weigh(scene, changing, lost, time)
        return max(indices, key=lambda index: scene.vehicles[index].odds, default=0)

    def _found_again(self, scene: Scene, time: float, lost: Lost) -> int:
        if self._before_adoption and self._is_on_probation(scene.vehicles[0]):
            lost = self._before_adoption
        indices = [index for index, vehicle in enumerate(scene.vehicles) if index and vehicle.beside_target < BESIDE]
        self.candidate = None
        if not (index := self._weighed(scene, time, lost, indices)):
            return 0
        vehicle, by_looks = scene.vehicles[index], self.traffic.appearance_known
        recognised = is_recognised(vehicle)
        watched = max(vehicle.last_seen - vehicle.first_seen, EVIDENCE_TIME * recognised)
        # Waiting speaks for a vehicle only if its looks do not speak against it.
        hidden = 1.0 if by_looks and vehicle.likeness < 0 else lost.unaccounted(time, watched)
        total = hidden + sum(scene.vehicles[other].odds for other in indices)
        chance = vehicle.odds / total
        self.candidate = max(
            (other for each in indices if self._is_worth_a_look(other := scene.vehicles[each], total, time)),
            key=lambda other: (other.likeness >= 0, other.odds),
            default=None,
        )
        confirmed = vehicle.steady or recognised
        confirmed = confirmed or (vehicle.hits >= QUICK_HITS and vehicle.first_seen - lost.time < self._coast)
        return index if confirmed and chance > (CERTAIN if watched < EVIDENCE_TIME else PROBABLE) else 0

    def _is_worth_a_look(self, vehicle: Vehicle, total_odds: float, time: float) -> bool:
        if vehicle.last_seen - vehicle.first_seen >= LONGEST_LOOK:
            return False
        held = self.traffic.appearance_known and vehicle.likeness >= 0 and time - vehicle.last_seen < 2 * FRESH
        return vehicle.odds > (POSSIBLE if held else LIKELY) * total_odds

    def _better(self, scene: Scene, time: float) -> int:
        """Soon after taking a vehicle for the lost target, one that appears later may still fit much better."""
        if not self._before_adoption or time - self._adopted > SECOND_THOUGHTS or len(scene.vehicles) == 1:
            return 0
        target = scene.vehicles[0]
        later = [index for index, other in enumerate(scene.vehicles) if other.first_seen > target.first_seen]
        index = self._weighed(scene, time, self._before_adoption, later)
        return index if scene.vehicles[index].steady and scene.vehicles[index].odds > BETTER * target.odds else 0

    def _followed(self, scene: Scene, time: float) -> int:
        """A vehicle that drives on in the middle of the picture: whoever steers the camera is following it."""
        if time - scene.vehicles[0].last_seen < self._coast:
            return 0
        for index, vehicle in enumerate(scene.vehicles):
            if (
                vehicle.last_seen - vehicle.first_seen > FOLLOWED_TIME
                and vehicle.likeness > PLAINLY_OTHER * vehicle.hits
                and vehicle.off_centre < FOLLOWED_OFF_CENTRE * vehicle.hits
                and math.dist(vehicle.first_place, scene.kinematics(index)[:2]) > FOLLOWED_WAY
            ):
                return index
        return 0

    @staticmethod
    def _nearest(scene: Scene, time: float, choice: Choice) -> int:
        distances = []
        for index, vehicle in enumerate(scene.vehicles):
            if time - vehicle.last_seen < FRESH:
                east, north, _, v_east, v_north = scene.kinematics(index)
                back = min(time - choice.time, 3.0)
                distances.append(
                    (math.hypot(east - v_east * back - choice.east, north - v_north * back - choice.north), index)
                )
        distance, index = min(distances, default=(math.inf, 0))
        return index if distance < choice.radius and scene.vehicles[index].hits >= QUICK_HITS else 0
