"""Staying with a target that is seen: an orbit, or a weave behind one that is too fast to circle."""

import cmath
import copy
import math

from uav_tracking.geometry.frames import Array, wrap
from uav_tracking.planning.airframe import FixedWing, State

WEAVE_ABOVE, ORBIT_BELOW = 0.5, 0.4
"""The target's speed through the air, as a share of the airspeed, at which the weave begins and ends."""
WIDEST_SWING = 2.0
CATCH_UP = 8.0
"""Seconds in which a weave makes up the distance to its place behind the target."""
TRAIL, TRAIL_AMONG_BUILDINGS = 0.8, 0.55
"""How far behind the target a weave keeps, in radii. From nearer, it still sees a target that turns a corner."""
STEP = 1.0


class Orbit:
    """Wind and the target's velocity are taken as one: the target's velocity through the air, its `drift`."""

    def __init__(self, radius: float, stand_off: float, among_buildings: bool) -> None:
        self._radius = max(radius, 1.5 * stand_off)
        self._trail = max((TRAIL_AMONG_BUILDINGS if among_buildings else TRAIL) * self._radius, 1.2 * stand_off)
        self._weaving = False
        self._side = 0
        """Which way it circles or swings: 1 to the left, -1 to the right, 0 not yet chosen."""

    def radius(self, airframe: FixedWing, velocity: complex = 0j) -> float:
        """The circle must be flyable where the aircraft moves fastest relative to its centre."""
        share = min(abs(velocity - airframe.wind) / airframe.airspeed, WEAVE_ABOVE)
        return max(self._radius, airframe.turn_radius * (1 + share) ** 2)

    def path(self, airframe: FixedWing, state: State, centre: complex, velocity: complex, steps: int) -> Array:
        """(steps + 1,) positions, `STEP` apart, about a centre that moves at `velocity`."""
        self._turn(airframe, state, centre, velocity)
        future = copy.copy(self)  # Swings still to come must not change the present one.
        return airframe.follow(
            state, lambda ahead, then: future._turn(airframe, then, centre + velocity * ahead, velocity), STEP, steps
        )

    def _turn(self, airframe: FixedWing, state: State, centre: complex, velocity: complex) -> float:
        drift = (velocity - airframe.wind) / airframe.airspeed
        weaving = abs(drift) > (ORBIT_BELOW if self._weaving else WEAVE_ABOVE)
        if weaving != self._weaving:
            self._weaving, self._side = weaving, 0
        offset = state.position - centre
        if weaving:
            return self._weave(airframe, offset, state.heading, drift)
        return self._circle(airframe, offset, state.heading, drift, self.radius(airframe, velocity))

    def _circle(self, airframe: FixedWing, offset: complex, heading: float, drift: complex, radius: float) -> float:
        """A vector field that leads onto the circle from everywhere, scaled so that the airspeed is kept."""
        relative = cmath.rect(1, heading) - drift
        self._side = self._side or (1 if (offset.conjugate() * relative).imag >= 0 else -1)
        offset += relative * airframe.airspeed * STEP  # The heading is reached where this step ends.
        outside = (abs(offset) - radius) / airframe.turn_radius
        field = cmath.rect(1, cmath.phase(offset) + self._side * (math.pi / 2 + math.atan(outside)))
        along = drift / field
        speed = math.sqrt(1 - along.imag**2) - along.real
        return wrap(cmath.phase(speed * field + drift) - heading)

    def _weave(self, airframe: FixedWing, offset: complex, heading: float, drift: complex) -> float:
        """Swings from side to side to shed the spare speed. With none to spare, it trails."""
        course = cmath.phase(drift)
        place = offset * cmath.rect(1, -course) + self._trail
        off_course = wrap(heading - course)
        pace = abs(drift) - place.real / (CATCH_UP * airframe.airspeed)
        swing = min(math.sqrt(7 * max(1 - pace, 0)), WIDEST_SWING)  # Arcs of ±θ make good about 1 - θ²/7.
        self._side = self._side or (1 if off_course >= 0 else -1)
        if self._side * place.imag > 0 and self._side * off_course > swing - 0.3:
            self._side = -self._side
        rejoin = math.atan2(abs(place.imag), 2 * airframe.turn_radius)
        if swing < rejoin:
            self._side = -1 if place.imag > 0 else 1
        return self._side * max(swing, rejoin) - off_course
