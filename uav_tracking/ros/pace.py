"""How fast simulated time may run: never far ahead of a stage, so that a slow machine flies the same flight."""

from collections.abc import Collection

LEAD = 0.21
"""Simulated seconds by which the clock may lead a stage. Most report their progress every 0.1 s."""
DEAD = 3.0
"""Wall seconds of silence after which a stage is no longer waited for."""


class Pace:
    """`wall` is always seconds on a steady clock.

    The flight starts once the nodes of all the `stages` have found each other, or after `patience`. While any is
    absent, time runs no faster than the wall clock, so that a restart takes as long as it would in the air.
    """

    def __init__(self, stages: Collection[str], factor: float, patience: float, wall: float) -> None:
        self._stages, self._factor = frozenset(stages), factor
        self._heard: dict[str, tuple[float, float]] = {}
        self._found: dict[frozenset[str], int] = {}
        self._latest_start = wall + patience
        self._due = self._asked = wall
        self.started = False

    def hear(self, stage: str, time: float, wall: float) -> None:
        self._heard[stage] = (time, wall)

    def meet(self, stages: Collection[str], found: int) -> None:
        """The node that runs `stages` has discovered `found` nodes, itself included."""
        if ours := self._stages.intersection(stages):
            self._found[ours] = found

    def absent(self, wall: float) -> list[str]:
        return sorted(self._stages - {stage for stage, (_, when) in self._heard.items() if wall - when < DEAD})

    def behind(self, time: float, wall: float) -> list[str]:
        """The stages that hold the clock back from `time`."""
        return [stage for stage, (done, when) in self._heard.items() if done < time - LEAD and wall - when < DEAD]

    def allows(self, time: float, step: float, wall: float) -> bool:
        """Whether the clock may go on from `time` by `step`. If so, it is taken to do that."""
        away, self._asked = wall - self._asked, wall
        if away > DEAD / 3:  # The caller was busy, and a stage is not silent while no one listens.
            self._heard = {stage: (done, min(when + away, wall)) for stage, (done, when) in self._heard.items()}
        if self.started:
            if wall < self._due or self.behind(time + step, wall):
                return False
        elif wall < self._latest_start and (self.absent(wall) or not self._acquainted()):
            return False
        self.started = True
        length = step / (min(self._factor, 1.0) if self.absent(wall) else self._factor)
        self._due = max(self._due, wall - length) + length
        return True

    def _acquainted(self) -> bool:
        reported = {stage for stages, found in self._found.items() if found >= len(self._found) for stage in stages}
        return reported == self._stages
