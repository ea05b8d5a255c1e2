"""One simulated flight in closed loop through the stages, from the parameters to the folder of results."""

from pathlib import Path
from typing import Any

import numpy as np

from uav_tracking.chain import STAGES, Chain, Site, build
from uav_tracking.config import Config
from uav_tracking.files import result_folder
from uav_tracking.geometry.frames import Array
from uav_tracking.replay.log import FlightLog
from uav_tracking.replay.results import FILES, write_results
from uav_tracking.replay.run import leave_path_to_hindsight
from uav_tracking.replay.terminal import progress_bar
from uav_tracking.replay.truth import Truth
from uav_tracking.roads.prepared import covered_places
from uav_tracking.simulation.simulator import Simulator
from uav_tracking.wire.bag.writer import BagWriter

STEP = 0.05


def fly(config: Config, duration: float, out: Path) -> dict[str, Any]:
    """Returns the content of `metrics.json`. `config` must name a map."""
    with result_folder(out, "sim", (*FILES, "bag", "truth.csv")) as draft:
        site = Site.load(config)
        assert site.roads is not None
        if site.terrain:
            covered_places(site.roads, site.terrain)
        simulator = Simulator(config.simulator, site.roads, site.mission, site.terrain, config.seed)
        stages = {name: build(name, config, site) for name in _stage_names(config)}
        smoother, log = leave_path_to_hindsight(config, stages), FlightLog()
        truth = _record(simulator, Chain(stages.values()), duration, log, draft / "bag")
        truth[:, 1:3] = site.roads.frame.to_global(truth[:, 1:3])
        np.savetxt(draft / "truth.csv", truth, "%.3f,%.8f,%.8f,%d", header="time,lat,lon,visible", comments="")
        return write_results(
            draft,
            log,
            config,
            title=f"Simulated flight, seed {config.seed}",
            truth=Truth(truth[:, 0], truth[:, 1:3]),
            roads=site.roads,
            hindsight=smoother.solve() if smoother else None,
            health={name: stage.health() for name, stage in {"simulator": simulator, **stages}.items()},
            simulated=simulator.description,
        )


def _stage_names(config: Config) -> list[str]:
    names = [name for name in STAGES if name != "detector" or config.simulator.camera.output == "pictures"]
    return [*names, "autopilot"] if config.simulator.pilot == "offboard" else names


def _record(simulator: Simulator, chain: Chain, duration: float, log: FlightLog, bag: Path) -> Array:
    """Fills the log and the bag. Returns (K, 4) truth at 10 Hz: time, east and north on the map, and visible."""
    rows = []
    with BagWriter(bag, simulator.description) as writer, progress_bar(duration) as bar:
        for step, (sensed, said) in enumerate(simulator.fly(chain, duration, STEP)):
            for message in sensed + said:
                writer.add(simulator.time, message)
                log.add(message)
            if step % 2:
                truth = simulator.truth
                rows.append((truth.time, *np.add(truth.position, simulator.origin)[:2], truth.visible))
            bar.update(min(STEP, duration - bar.n))
    return np.array(rows)
