"""`make demo`: a simulated flight through the real nodes, over DDS on loopback, and its report."""

import math
import pickle
import signal
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from uav_tracking.chain import Site
from uav_tracking.config import Config, changed
from uav_tracking.errors import UserError
from uav_tracking.files import result_folder
from uav_tracking.messages.search import Belief
from uav_tracking.messages.sensors import Pose
from uav_tracking.messages.tracking import Calibration, Estimate, Fix, Footprint, FrameReset, Origin, Target, TrackState
from uav_tracking.replay import truth as true_track
from uav_tracking.replay.log import FlightLog
from uav_tracking.replay.results import FILES, write_results
from uav_tracking.replay.terminal import announce, progress_bar
from uav_tracking.ros.node import StageNode, open_node
from uav_tracking.ros.processes import Nodes
from uav_tracking.ros.simulator import serve, stages_for
from uav_tracking.ros.topics import DIAGNOSTICS, RELIABLE
from uav_tracking.simulation.simulator import Simulator, Truth
from uav_tracking.stage import Health

DURATION = 90.0
BLACKOUT = (35.0, 12.0)
"""When the camera fails, and for how long."""
VALUES = {
    "map": "town",
    "seed": 0,
    "detector.weights": "simulated",
    "simulator.camera.output": "pictures",
    "simulator.camera.gap_every": 0.0,
    "simulator.real_time_factor": 10.0,
}
EVENTS = {TrackState.TRACKING: "following the target", TrackState.SEARCHING: "target lost; searching"}


class Witness:
    """Keeps what the nodes say and what was true, and tells the user of each loss."""

    def __init__(self, node: StageNode, simulator: Simulator, duration: float, bar: tqdm) -> None:
        self.log = FlightLog()
        self.health: dict[str, Health] = {}
        self.truth: list[tuple[float, ...]] = []
        self._simulator, self._duration, self._bar = simulator, duration, bar
        self._state: TrackState | None = None
        for kind in (Pose, Fix, Estimate, Target, Footprint, Belief, Origin, Calibration, FrameReset):
            node.take(kind, self.log.add)
        node.take(Target, self._on_target)
        node.take(Truth, self._on_truth)
        node.listen(DIAGNOSTICS, RELIABLE, self.health.update)

    @property
    def elapsed(self) -> float:
        return self._simulator.time - self._simulator.start

    def _on_target(self, target: Target) -> None:
        if target.state in EVENTS and target.state is not self._state:
            again = self._state is TrackState.SEARCHING
            if self._state or target.state is TrackState.TRACKING:
                self._state = target.state
                self._bar.write(f"{self.elapsed:5.0f} s  {'found again' if again else EVENTS[target.state]}")
                sys.stdout.flush()

    def _on_truth(self, truth: Truth) -> None:
        self.truth.append((truth.time, *self._simulator.lat_lon(truth.position)))
        self._bar.update(min(self.elapsed, self._duration) - self._bar.n)


def fly(
    values: Mapping[str, Any], make: Callable[[Config, Site], Simulator], duration: float, out: Path, title: str
) -> None:
    """Flies the simulator from `make` through nodes with the parameters `values`. The results go to `out`."""
    config = changed(Config(), values)
    with result_folder(out, "demo", FILES) as draft:
        with Nodes(values) as nodes, open_node("simulator", [*nodes.arguments, "--log-level", "error"]) as node:
            nodes.start(*(name for name in stages_for(config) if name != "geolocation"))
            nodes.start_module("geolocation", "uav_tracking.ros.hindsight", str(nodes.folder / "hindsight"))
            simulator = make(config, node.site)
            serve(node, simulator, patience=math.inf)
            with progress_bar(duration) as bar:
                witness = Witness(node, simulator, duration, bar)
                node.spin(until=lambda: nodes.check() or witness.elapsed >= duration)
            nodes.stop()
            nodes.check()
            hindsight = pickle.loads((nodes.folder / "hindsight").read_bytes())
        truth = np.array(witness.truth)
        # A node's own warnings are of its timing, which says nothing of a flight whose clock waits.
        health = {
            name: replace(it, warnings=()) if name.endswith(" node") else it for name, it in witness.health.items()
        }
        figures = write_results(
            draft,
            witness.log,
            config,
            title=title,
            truth=true_track.Truth(truth[:, 0], truth[:, 1:]),
            roads=node.site.roads,
            hindsight=hindsight,
            health=health,
            simulated=simulator.description,
        )
    announce(figures, out)


def with_blackout(config: Config, site: Site) -> Simulator:
    assert site.roads is not None
    return Simulator(config.simulator, site.roads, site.mission, seed=config.seed, blackouts=[BLACKOUT])


def exit_status(name: str, program: Callable[[], int | None]) -> int:
    """Runs a program that flies. However it ends, its nodes are ended too."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return program() or 0
    except (UserError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def main() -> None:
    print(
        f"Flying {DURATION:g} simulated seconds through the nodes. The camera fails at {BLACKOUT[0]:g} s.", flush=True
    )
    fly(VALUES, with_blackout, DURATION, Path("out/demo").resolve(), "Demo")


if __name__ == "__main__":
    raise SystemExit(exit_status("demo", main))
