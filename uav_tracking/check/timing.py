"""How much of this computer each stage takes."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from uav_tracking.chain import STAGES, Chain, Site, build
from uav_tracking.check.inspection import Verdict
from uav_tracking.config import Config, changed
from uav_tracking.roads.town import town, town_mission
from uav_tracking.simulation.simulator import Simulator
from uav_tracking.stage import Health, Stage

if TYPE_CHECKING:  # The aircraft has no bag reader.
    from uav_tracking.wire.bag.flight import Flight

STEP = 0.1
LONGEST_TIMED = 60.0
SIMULATED_FLIGHT = 40.0
BLACKOUT = (20.0, 12.0)
"""So that the search is timed too."""


class Timed:
    """A stage, with the CPU seconds that it has used in all, and in its longest call."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.inputs = stage, stage.inputs
        self.total = self.longest = 0.0

    def add(self, message: Any) -> Sequence[object]:
        begun = time.process_time()
        return self._count(self.stage.add(message), begun)

    def advance(self, now: float) -> Sequence[object]:
        begun = time.process_time()
        return self._count(self.stage.advance(now), begun)

    def health(self) -> Health:
        return self.stage.health()

    def _count(self, said: Sequence[object], begun: float) -> Sequence[object]:
        spent = time.process_time() - begun
        self.total, self.longest = self.total + spent, max(self.longest, spent)
        return said


@dataclass(frozen=True)
class Timing:
    stages: dict[str, Timed]
    flown: float
    """Seconds of flight that they were given."""
    source: str

    @property
    def shares(self) -> dict[str, float]:
        """Of one core."""
        return {name: stage.total / self.flown for name, stage in self.stages.items()}

    def judge(self, verdict: Verdict) -> None:
        if "detector" not in self.stages:
            verdict.notes.append("The detector was not timed: give --weights MODEL.")
        for name, share in self.shares.items():
            if share > 1 and name == "detector":
                verdict.notes.append(f"The detector will keep up with about {1 / share:.0%} of the pictures here.")
            elif share > 1:
                verdict.faults.append(
                    f"This computer is too slow for {name}, which needs {share:.0%} of a core: lower its rates or "
                    "samples in the parameter file, or run that node on another machine."
                )


def time_on_bag(config: Config, site: Site, flight: "Flight", duration: float) -> Timing:
    """The simulated flight stands in where a stage would idle: for pictures with no weights, or the reverse."""
    if ("images" in flight.sources) == bool(config.detector.weights):
        timing = _time(config, site, flight.messages(end=min(duration, LONGEST_TIMED)), "the bag")
        if timing.flown >= 1:
            return timing
    return time_on_simulated_flight(config, site)


def time_on_simulated_flight(config: Config, site: Site) -> Timing:
    """For an aircraft on the bench, which has no target to follow. With no map, the flight is over the town."""
    drawn = bool(config.detector.weights)
    camera = {"simulator.camera.output": "pictures" if drawn else "detections"}
    parameters = changed(Config(), {"simulator.pilot": "orbit", **camera}).simulator
    roads, mission = (site.roads, site.mission) if site.roads else (town(), town_mission())
    simulator = Simulator(parameters, roads, mission, site.terrain, blackouts=[BLACKOUT])

    def messages() -> Iterator[tuple[float, object]]:
        while simulator.time < simulator.start + SIMULATED_FLIGHT:
            yield from ((simulator.time, message) for message in simulator.advance(simulator.time + STEP / 2))

    return _time(replace(config, rig=Config().rig), site, messages(), "a simulated flight")


def _time(config: Config, site: Site, messages: Iterable[tuple[float, object]], source: str) -> Timing:
    """Runs the stages over (arrival, message) pairs. The detector is among them if it has weights."""
    names = [name for name in STAGES if name != "detector" or config.detector.weights]
    stages = {name: Timed(build(name, config, site)) for name in names}
    chain, flown, last = Chain(stages.values()), 0.0, None
    for arrival, message in messages:
        chain.add(message)
        if last is None or abs(arrival - last) >= STEP:
            flown += 0.0 if last is None else min(abs(arrival - last), 1.0)
            chain.advance(last := arrival)
    return Timing(stages, flown, source)
