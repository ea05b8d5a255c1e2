"""A simulated flight of 10,000 s: do the stages' memory and time stay flat, and does replay scale?

A simulated pilot flies, so that the target is seen and lost until the end whatever the search does. The autopilot
stage is ready and streams setpoints throughout.
"""

import gc
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import FunctionType, ModuleType

import psutil
from commands import measured

from uav_tracking.chain import Chain, Site, build
from uav_tracking.check.timing import Timed
from uav_tracking.config import Config, changed
from uav_tracking.messages.autopilot import EnableFlight, Setpoint
from uav_tracking.messages.tracking import Target, TrackState
from uav_tracking.simulation.simulator import Simulator
from uav_tracking.wire.bag.writer import BagWriter

PART, PARTS = 1000, 10
STEP = 0.1
STAGES = ("geolocation", "recovery", "prediction", "planner", "autopilot")


def held_bytes(root: object, beside: object = None) -> int:
    """The size of all that can be reached from `root` and not from `beside`, code apart."""
    seen: set[int] = set()
    for start in (beside, root):
        waiting, total = [start], 0
        while waiting:
            item = waiting.pop()
            if id(item) not in seen and not isinstance(item, type | ModuleType | FunctionType):
                seen.add(id(item))
                total += sys.getsizeof(item)
                waiting += gc.get_referents(item)
    return total


def fly(short_bag: Path, long_bag: Path) -> None:
    config = changed(Config(), {"map": "town", "simulator.pilot": "orbit"})
    site = Site.load(config)
    assert site.roads
    simulator = Simulator(config.simulator, site.roads, site.mission)
    stages = {name: Timed(build(name, config, site)) for name in STAGES}
    chain = Chain(stages.values())
    print(f"| Up to, s | Tracking | Setpoints | {' | '.join(f'{name}, µs / kB' for name in STAGES)} | Process, MB |")
    print("|---" * (len(STAGES) + 4) + "|")
    with BagWriter(long_bag, simulator.description) as whole:
        for part in range(PARTS):
            with ExitStack() as stack:
                bags = [whole] if part else [whole, stack.enter_context(BagWriter(short_bag, simulator.description))]
                tracking, setpoints = fly_part(simulator, chain, bags)
            cells = [
                f"{stage.total / PART * STEP * 1e6:.0f} / {held_bytes(stage, site) / 1e3:.0f}"
                for stage in stages.values()
            ]
            memory = psutil.Process().memory_info().rss / 1e6
            print(
                f"| {(part + 1) * PART:,} | {tracking:.0%} | {setpoints:,} | {' | '.join(cells)} | {memory:.0f} |",
                flush=True,
            )
            for stage in stages.values():
                stage.total = 0.0


def fly_part(simulator: Simulator, chain: Chain, bags: list[BagWriter]) -> tuple[float, int]:
    """Returns the share of the time spent tracking, and the number of setpoints."""
    tracking, setpoints, state = 0, 0, None
    for step, (sensed, said) in enumerate(simulator.fly(chain, PART, STEP)):
        if step % 100 == 50:
            said += chain.add(EnableFlight(simulator.time, True))
        for bag in bags:
            for message in sensed:
                bag.add(simulator.time, message)
        state = next((message.state for message in said if type(message) is Target), state)
        tracking += state is TrackState.TRACKING
        setpoints += sum(type(message) is Setpoint for message in said)
    return tracking * STEP / PART, setpoints


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bags = {PART: Path(folder, "short"), PART * PARTS: Path(folder, "long")}
        fly(*bags.values())
        runs = {seconds: measured("replay", bag, "--out", f"{bag}_out") for seconds, bag in bags.items()}
    print("\n| Replay of | CPU, s | Times the short one | Peak, MB |\n|---|---|---|---|")
    for seconds, (cpu, peak) in runs.items():
        print(f"| {seconds:,} s | {cpu:.1f} | {cpu / runs[PART][0]:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
