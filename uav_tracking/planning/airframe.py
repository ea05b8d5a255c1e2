"""How a fixed wing moves in the plane. Points and velocities are complex numbers: east + north·i."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array, wrap

TURNS = (0.0, -1.0, 1.0, -0.5, 0.5)
"""The moves of a search, as shares of the fastest turn."""


def as_complex(xy: Array) -> Array:
    """(..., 2 or more) to (...)."""
    return xy[..., 0] + 1j * xy[..., 1]


def as_xy(points: Array | complex) -> Array:
    """(...) to (..., 2)."""
    return np.array(points, dtype=complex, order="C")[..., None].view(float)


class State(NamedTuple):
    position: complex
    heading: float
    """Of the motion through the air, from east towards north."""


Guidance = Callable[[float, State], float]
"""The change of heading wanted in a state, so many seconds from now."""


@dataclass(frozen=True)
class FixedWing:
    airspeed: float
    turn_radius: float
    """In still air."""
    wind: complex = 0j

    def fastest_turn(self, duration: float) -> float:
        """The most that the heading can change in this time."""
        return self.airspeed / self.turn_radius * duration

    def step(self, state: State, turn: float, duration: float) -> State:
        """Flies the arc that comes nearest to changing the heading by `turn`."""
        most = self.fastest_turn(duration)
        half = (most if turn > most else -most if turn < -most else turn) / 2
        chord = self.airspeed * duration * (math.sin(half) / half if half else 1.0)
        moved = cmath.rect(chord, state.heading + half) + self.wind * duration
        return State(state.position + moved, state.heading + 2 * half)

    def fly(self, state: State, turns: Array, duration: float) -> tuple[Array, Array]:
        """The positions and headings after each `step` of M courses, by (M, D) turns that can be flown."""
        headings = state.heading + turns.cumsum(axis=1)
        chords = np.sinc(turns / math.tau) * np.exp(1j * (headings - turns / 2))
        return state.position + duration * (self.airspeed * chords + self.wind).cumsum(axis=1), headings

    def moves(self, state: State, duration: float) -> list[State]:
        most = self.fastest_turn(duration)
        return [self.step(state, share * most, duration) for share in TURNS]

    def towards(self, state: State, point: complex, duration: float) -> State:
        return self.step(state, self.turn_to(state, point), duration)

    def like(self, state: State, wanted: State, duration: float) -> State:
        return self.step(state, wrap(wanted.heading - state.heading), duration)

    def turn_to(self, state: State, point: complex) -> float:
        """The change of heading that aims at `point`, allowing for the drift on the way."""
        offset = point - state.position
        return wrap(cmath.phase(offset - self.wind * (abs(offset) / self.airspeed)) - state.heading)

    def follow(self, state: State, guidance: Guidance, duration: float, steps: int) -> Array:
        """(steps + 1,) positions under `guidance`, `duration` apart, starting with the present one."""
        path = [state.position]
        for index in range(steps):
            state = self.step(state, guidance(index * duration, state), duration)
            path.append(state.position)
        return np.array(path)
