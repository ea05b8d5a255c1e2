"""All flight nodes, live on the wall clock, with raw 720p at 30 Hz and the target held: CPU, latency and memory.

The flight is simulated beforehand and then played in real time, so that drawing it costs the nodes nothing.
"""

import math
import statistics
import sys
import time
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import cv2
import numpy as np
import psutil
from support import models

from uav_tracking.chain import STAGES, Site
from uav_tracking.config import Config, changed
from uav_tracking.detection.parameters import SIMULATED
from uav_tracking.messages.autopilot import EnableFlight, EnableGimbal, Setpoint
from uav_tracking.messages.sensors import Picture
from uav_tracking.messages.tracking import Target, TrackState
from uav_tracking.roads.buildings import Buildings
from uav_tracking.ros.node import StageNode, open_node
from uav_tracking.ros.processes import Nodes
from uav_tracking.ros.simulator import speak_as_aircraft
from uav_tracking.ros.topics import DIAGNOSTICS, RELIABLE
from uav_tracking.simulation.simulator import Simulator

WARM_UP, MEASURED, STEP = 10.0, 20.0, 0.005
VALUES = {
    "map": "town",
    "simulator.pilot": "orbit",
    "simulator.camera.output": "pictures",
    "simulator.camera.delay": 0.1,
    "simulator.camera.gap_every": 0.0,
    **{f"simulator.rates.{name}": 30.0 for name in ("pose", "attitude", "gimbal", "camera")},
}
LAYOUTS = {"separate processes": (*STAGES, "autopilot"), "`all_in_one`": ("all_in_one", "autopilot")}
Flight = list[tuple[float, Any]]


@dataclass
class Result:
    cpu: dict[str, float] = field(default_factory=dict)
    pss_mb: dict[str, float] = field(default_factory=dict)
    sent: list[float] = field(default_factory=list)
    latencies: list[float] = field(default_factory=list)
    held: list[bool] = field(default_factory=list)
    setpoints: int = 0


def record() -> tuple[Simulator, Flight]:
    """With no buildings to hide the target. Pictures are kept as JPEG, each with a `CameraInfo`, as from a driver."""
    config = changed(Config(), VALUES)
    site = Site.load(config)
    assert site.roads is not None
    simulator = Simulator(config.simulator, replace(site.roads, buildings=Buildings.of()), site.mission, blackouts=[])
    flight: Flight = []
    for step in range(round((WARM_UP + MEASURED) / STEP)):
        for message in simulator.advance(simulator.start + step * STEP):
            if isinstance(message, Picture):
                flight.append((step * STEP, simulator.optics.camera))
                message = Picture(message.time, cv2.imencode(".jpg", message.image)[1])
            flight.append((step * STEP, message))
    return simulator, flight


def play(node: StageNode, flight: Flight, start: float, result: Result, at_warm: Any) -> None:
    waiting, begun = deque(flight), time.time()
    published: dict[float, float] = {}

    def send() -> None:
        while waiting and waiting[0][0] <= time.time() - begun:
            message = waiting.popleft()[1]
            if isinstance(message, Picture):
                message = Picture(message.time - start + begun, cv2.imdecode(message.image, cv2.IMREAD_COLOR))
                published[round(message.time, 3)] = time.monotonic()
                result.sent.append(message.time)
            elif hasattr(message, "time"):
                message = replace(message, time=message.time - start + begun)
            node.say(message)

    def hear(target: Target) -> None:
        result.held.append(target.state is TrackState.TRACKING)
        if sent := published.pop(round(target.time, 3), None):
            result.latencies.append(time.monotonic() - sent)

    def enable() -> None:
        if not result.setpoints:
            node.say_all([EnableGimbal(0.0, True), EnableFlight(0.0, True)])

    node.take(Target, hear)
    node.every(STEP, send)
    node.every(1.0, enable)
    node.spin(until=lambda: time.time() - begun > WARM_UP)
    at_warm()
    node.spin(until=lambda: not waiting)


def measure(names: tuple[str, ...], weights: str, simulator: Simulator, flight: Flight) -> Result:
    result, health, before = Result(), {}, {}
    values = VALUES | {"detector.weights": weights}
    with Nodes(values, use_sim_time=False) as nodes, open_node("camera", nodes.arguments) as node:
        nodes.start(*names)
        processes = {name: psutil.Process(process.pid) for name, process in nodes.processes.items()}
        speak_as_aircraft(node, simulator)
        node.take(Target, lambda _: None)
        node.take(Setpoint, lambda _: setattr(result, "setpoints", result.setpoints + 1))
        node.listen(DIAGNOSTICS, RELIABLE, health.update)
        node.every(1.0, nodes.check)
        node.spin(until=lambda: {*STAGES, "autopilot"} <= set(health))

        def at_warm() -> None:
            for kept in (result.sent, result.latencies, result.held):
                kept.clear()
            before.update({name: sum(each.cpu_times()[:2]) for name, each in processes.items()}, wall=time.monotonic())

        play(node, flight, simulator.start, result, at_warm)
        wall = time.monotonic() - before["wall"]
        for name, process in processes.items():
            result.cpu[name] = (sum(process.cpu_times()[:2]) - before[name]) / wall
            result.pss_mb[name] = process.memory_full_info().pss / 1e6
    return result


def weights_by_name() -> dict[str, str]:
    if sys.argv[1:]:
        return {Path(path).name: path for path in sys.argv[1:]}
    try:
        return {"built in": SIMULATED, "YOLO26n-obb": str(models.exported(models.oriented_weights()))}
    except models.Unavailable as reason:
        print(f"Skipped the stock model: {reason}.\n")
        return {"built in": SIMULATED}


def main() -> None:
    simulator, flight = record()
    results = {
        f"{model} | {layout}": measure(names, weights, simulator, flight)
        for model, weights in weights_by_name().items()
        for layout, names in LAYOUTS.items()
    }
    columns = "CPU, of one core | Picture to target, median | 95th percentile | Pictures answered | Held | PSS"
    print(f"| Model | Layout | {columns} |\n{'|---' * 8}|")
    for run, result in results.items():
        median, late = np.percentile(result.latencies or [math.nan], (50, 95)) * 1e3
        print(
            f"| {run} | {sum(result.cpu.values()):.0%} | {median:.1f} ms | {late:.1f} ms "
            f"| {len(result.latencies) / max(len(result.sent), 1):.0%} | {statistics.mean(result.held or [0]):.0%} "
            f"| {sum(result.pss_mb.values()):.0f} MB |"
        )
    print("\n| Model | Layout | Process | CPU | PSS |\n|---|---|---|---|---|")
    for run, result in results.items():
        for name, cpu in result.cpu.items():
            print(f"| {run} | `{name}` | {cpu:.1%} | {result.pss_mb[name]:.0f} MB |")
    print(f"\nLoad average at the end: {psutil.getloadavg()[0]:.1f}, on {psutil.cpu_count()} cores.")
    if not all(result.setpoints for result in results.values()):
        sys.exit("The autopilot node streamed no setpoints in a run, which is void. Is the machine busy?")


if __name__ == "__main__":
    main()
