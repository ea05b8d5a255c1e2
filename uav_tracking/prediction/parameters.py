"""Parameters of prediction."""

from dataclasses import dataclass

from uav_tracking.parameters import parameter


@dataclass(frozen=True)
class PredictionParameters:
    predictor: str = parameter(
        "auto",
        "`auto` follows `method`: `default`, or `mcsi` under `paper`. The others are the search benchmark's baselines",
        choices=("auto", "default", "mcsi", "mcsi_fixed", "mcs", "mcsrm", "mst"),
    )
    period: float = parameter(1.0, "How often a belief is published", "s", (0.1, 60.0))
    samples: int = parameter(400, "Timed routes in a belief", limits=(10, 20_000))
    horizon: float = parameter(60.0, "How far ahead the routes reach", "s", (5.0, 300.0))
    step: float = parameter(2.0, "Time between two positions of a route", "s", (0.25, 10.0))
    speed: float = parameter(10.0, "The target's cruising speed, until it has been seen to drive", "m/s", (0.5, 60.0))
    alpha: float = parameter(
        0.02, "How strictly the target is first taken to keep to the shortest path", "1/m", (0.0001, 1.0)
    )
    detection: float = parameter(
        0.8, "The chance that one second's look at the target, with nothing in the way, finds it", limits=(0.01, 0.99)
    )
    sensor_detection: float = parameter(
        0.9, "The chance that a ground sensor reports the target within a second in its field", limits=(0.01, 0.99)
    )
    habits: bool = parameter(True, "Prefer through roads, and routes that do not double back")
    empty_looks: bool = parameter(True, "Learn from ground that was examined and found empty")
    candidates: bool = parameter(True, "Learn from vehicles that show too briefly for geolocation to confirm them")
    silent_sensors: bool = parameter(True, "Learn from ground sensors that report nothing")
    occlusion: bool = parameter(True, "Allow for buildings, tunnels and unmapped cover in an empty look")
    stops: bool = parameter(True, "Let the target stop and wait")
    own_speed: bool = parameter(True, "Learn this vehicle's speed")
    open_goals: bool = parameter(True, "Allow for a goal that is not listed, or that changes")
    off_road: bool = parameter(True, "Allow for a target that leaves the road or the map")
