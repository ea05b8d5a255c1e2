"""The safety gate: whatever is wished for, the aircraft always keeps a level circle that it can turn into.

A turn rate is allowed if, after flying it for the time that a change takes, the circle to the left or to the right lies
wholly inside the limits. The aircraft can then always turn into that circle, so an allowed turn exists at the next step
too. If a gust leaves none, it flies the turn that falls least short, of those that stay inside.
"""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from uav_tracking.autopilot.flight import Flight, Vehicle, clamp, unit
from uav_tracking.autopilot.guidance import Circle, Wish
from uav_tracking.geometry.frames import Array, Vector
from uav_tracking.planning.airframe import as_xy
from uav_tracking.planning.limits import BUFFER, GRAVITY, HEIGHT_BUFFER, REACTION, ROLL_TIME, Limits

SHARES = np.linspace(-1.0, 1.0, 13).tolist()
"""Of the fastest turn: what is tried when the wish is not allowed."""
DISC = np.concatenate(
    [size * np.exp(2j * np.pi * np.arange(n) / n) for size, n in ((1.15, 28), (0.8, 18), (0.4, 9), (0, 1))]
)
"""Where the ground under a circle of radius one is looked up."""
CLIMBING_ROOM = 15.0
"""Metres kept from floor and ceiling over terrain, where there is room, so that the ground may rise or fall ahead."""
STAND_OFF_BUFFER = 10.0
DODGE_SECONDS = 6
WEIGHTS = {"hardest turn": 1e6, "fence": 1e4, "floor": 1e3, "ceiling": 1e2, "stand-off": 1.0}
"""What each metre of shortfall costs, when not all limits can be kept."""
HARD, REVERSAL = 0.8, BUFFER / 2
"""A turn of this share of the fastest is reversed at a fence only to gain so many metres.

Head-on, left and right look alike and the pose is a little old. Without this the gate would waver, and fly straight on.
"""
STEEPEST_OFFSET = math.radians(60)


class Passed(NamedTuple):
    position: Vector
    velocity: complex
    turn_rate: float
    limit: str
    """The limit that changed the wish; empty if none did."""


@dataclass(frozen=True)
class _Escapes:
    """For each of N turn rates, the circles to the left and right afterwards. All arrays are (N, 2)."""

    shortfalls: dict[str, Array]
    low: Array
    high: Array
    """Heights between which the circle can be flown."""

    @property
    def costs(self) -> Array:
        return sum((WEIGHTS[name] * short for name, short in self.shortfalls.items()), np.zeros(self.low.shape))


class Gate:
    def __init__(self, limits: Limits, over_terrain: bool) -> None:
        self.limits, self._over_terrain = limits, over_terrain
        self._sideways = GRAVITY * math.tan(math.radians(limits.parameters.max_bank_deg))
        self._level_band = tuple(map(float, limits.heights(limits.home[:2])))
        self._sounding = (0j, -math.inf)
        self._last_rate = 0.0

    def fastest_turn(self, flight: Flight) -> float:
        return self._sideways / max(abs(flight.air), self.limits.parameters.airspeed)

    def radius(self, flight: Flight) -> float:
        return flight.fastest**2 / self._sideways

    def is_clear(self, point: complex, margin: float = 0.0) -> bool:
        """Whether `point` has this clearance. Far from any boundary, the last answer serves again."""
        place, clearance = self._sounding
        if clearance - abs(point - place) < margin:
            self._sounding = place, clearance = point, float(self.limits.clearance(np.array([point.real, point.imag])))
        return clearance - abs(point - place) >= margin

    def lacks_room(self, flight: Flight, allowance: float) -> str:
        """The limit that every turn from here misses by more than `allowance` of its buffer; empty if none."""
        escapes = self._escapes(flight, [share * self.fastest_turn(flight) for share in (-1, 0, 1)])
        best = np.unravel_index(escapes.costs.argmin(), escapes.low.shape)
        buffers = {"fence": BUFFER, "floor": HEIGHT_BUFFER / 2, "ceiling": HEIGHT_BUFFER / 2}
        return next((name for name, short in escapes.shortfalls.items() if short[best] > allowance * buffers[name]), "")

    def circle_here(self, flight: Flight) -> Circle:
        """The circle that carries on the present turn, unless the one on the other side fits the limits better."""
        left, right = self._escapes(flight, [flight.turn_rate]).costs[0].tolist()
        way, radius = math.copysign(1.0, right - left or flight.turn_rate), 1.1 * self.radius(flight)
        return Circle(flight.position + 1j * way * radius * unit(flight.velocity), radius, flight.up, way)

    def filter(self, flight: Flight, wish: Wish, vehicle: Vehicle | None, gain: float) -> Passed:
        """The setpoint nearest to `wish` that keeps the limits. The aircraft must be inside the fence.

        PX4 turns at `gain` times the sine of its heading error. So the setpoint is a line through the aircraft,
        turned from its heading by just the angle that gives the turn rate.
        """
        turn_rate, low, high, limit = self._turn(flight, wish.turn_rate, vehicle)
        self._last_rate = turn_rate
        offset = math.asin(clamp(turn_rate / gain, -math.sin(STEEPEST_OFFSET), math.sin(STEEPEST_OFFSET)))
        along = unit(flight.air * cmath.rect(1.0, offset) + flight.wind)
        point = self._standing_off(flight.position, along, vehicle)
        up = clamp(wish.up, low, high)
        if self._over_terrain:
            spare = clamp((high - low) / 2, 0.0, CLIMBING_ROOM)
            up = clamp(clamp(up, low + spare, high - spare), *map(float, self.limits.heights(as_xy(point))))
        return Passed((point.real, point.imag, up), along * self.limits.parameters.airspeed, turn_rate, limit)

    def _turn(self, flight: Flight, wished: float, vehicle: Vehicle | None) -> tuple[float, float, float, str]:
        fastest = self.fastest_turn(flight)
        rates = [clamp(wished, -fastest, fastest)]
        intrusion = self._intrusion(flight, rates[0], vehicle)
        reach = 2 * self.radius(flight) + BUFFER + REACTION * (abs(flight.air) + abs(flight.wind))
        if not (intrusion or self._over_terrain) and self.is_clear(flight.position, reach):
            return rates[0], self._level_band[0], self._level_band[1], ""
        escapes, best, limit = self._escapes(flight, rates), 0, ""
        side = escapes.costs[0].argmin()
        if intrusion or escapes.costs[0, side]:
            limit = next((name for name, short in escapes.shortfalls.items() if short[0, side]), "stand-off")
            rates += [share * fastest for share in SHARES]
            escapes = self._escapes(flight, rates)
            intrusions = np.array([self._intrusion(flight, rate, vehicle) for rate in rates])
            costs = escapes.costs.min(axis=1) + WEIGHTS["stand-off"] * intrusions
            committed = limit == "fence" and abs(self._last_rate) > HARD * fastest and self._may_carry_on(flight)
            reversals = REVERSAL * committed * (np.multiply(rates, self._last_rate) < 0)
            costs += WEIGHTS["fence"] * reversals
            if escapes.shortfalls["fence"].min() > 0:
                costs += WEIGHTS["hardest turn"] * (self._overshoots(flight, rates) + reversals)
            best = int((costs + 1e-3 * np.abs(np.subtract(rates, rates[0]))).argmin())
        kept = escapes.costs[best] == escapes.costs[best].min()
        return rates[best], float(escapes.low[best, kept].max()), float(escapes.high[best, kept].min()), limit

    def _may_carry_on(self, flight: Flight) -> bool:
        """Whether the present turn's own circle keeps between floor and ceiling."""
        shortfalls, side = self._escapes(flight, [self._last_rate]).shortfalls, int(self._last_rate < 0)
        return not any(short[0, side] for name, short in shortfalls.items() if name != "fence")

    def _escapes(self, flight: Flight, rates: list[float]) -> _Escapes:
        radius = self.radius(flight)
        ends = [_reacted(flight, rate) for rate in rates]
        centres = np.array([[end.position + side * radius * unit(end.velocity) for side in (1j, -1j)] for end in ends])
        shortfalls = {"fence": np.maximum(radius + BUFFER - self.limits.clearance(as_xy(centres)), 0.0)}
        if not self._over_terrain:
            return _Escapes(shortfalls, *(np.full(centres.shape, height) for height in self._level_band))
        lows, highs = self.limits.heights(as_xy(centres[..., None] + radius * DISC))
        low, high = lows.max(axis=-1), highs.min(axis=-1)
        shortfalls["floor"] = np.maximum(low - HEIGHT_BUFFER / 2 - flight.up, 0.0)
        shortfalls["ceiling"] = np.maximum(flight.up - HEIGHT_BUFFER / 2 - high, 0.0)
        return _Escapes(shortfalls, low, high)

    def _overshoots(self, flight: Flight, rates: list[float]) -> Array:
        """For each turn rate, how far the hardest turn afterwards would reach into the inner half of the buffer.

        This decides when no circle fits: the least bad circle may be reached only by way of the fence.
        """
        ends = [_reacted(flight, rate) for rate in rates]
        starts, airs = np.array([(end.position, end.air) for end in ends]).T[:, :, None, None]
        turns = np.array([[1.0], [-1.0]]) * self.fastest_turn(flight)
        times = np.linspace(0.0, math.pi, 9) / self.fastest_turn(flight)
        paths = starts + airs * (np.exp(1j * turns * times) - 1) / (1j * turns) + flight.wind * times
        return np.maximum(BUFFER / 2 - self.limits.clearance(as_xy(paths)).min(axis=2).max(axis=1), 0.0)

    def _intrusion(self, flight: Flight, turn_rate: float, vehicle: Vehicle | None) -> float:
        """How far inside the stand-off the best dodge after this turn would pass, if the target drives straight on."""
        if vehicle is None:
            return 0.0
        wanted = self.limits.parameters.stand_off + STAND_OFF_BUFFER
        end = _reacted(flight, turn_rate)
        start = end.position - vehicle.position - vehicle.velocity * REACTION
        away = math.copysign(self.fastest_turn(flight), (start / unit(end.air)).imag)
        best = 0.0
        for rate in (away, 0.0, -away):
            offset, nearest = start, abs(start)
            air, turn = end.air * cmath.rect(1.0, rate / 4), cmath.rect(1.0, rate / 2)
            for _ in range(2 * DODGE_SECONDS):
                offset += (air + end.wind - vehicle.velocity) / 2
                air *= turn
                nearest = min(nearest, abs(offset))
            if nearest >= wanted:
                return 0.0
            best = max(best, nearest)
        return wanted - best

    def _standing_off(self, point: complex, along: complex, vehicle: Vehicle | None) -> complex:
        """A target can drive under a fixed wing. The setpoint then moves along its line, to outside the stand-off."""
        stand_off = self.limits.parameters.stand_off + STAND_OFF_BUFFER / 2
        if vehicle is None or abs(vehicle.position - point) >= stand_off:
            return point
        target = (vehicle.position - point) / along
        half_chord = math.sqrt(max(stand_off**2 - target.imag**2, 0.0))
        ends = (point + along * (target.real + half_chord), point + along * (target.real - half_chord))
        return next((end for end in ends if self.is_clear(end)), point)


def _reacted(flight: Flight, turn_rate: float) -> Flight:
    return flight.after(ROLL_TIME, flight.turn_rate).after(REACTION - ROLL_TIME, turn_rate)
