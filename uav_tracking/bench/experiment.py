"""Which journeys make up the benchmark."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uav_tracking.bench.trial import Changes, Trial

SWEPT_METHODS = ("mcsi_mcts", "default")
SWEEPS: dict[str, tuple[str, str, tuple[Any, ...]]] = {
    "Share of junctions where it strays": ("paper", "simulator.target.stray_share", (0.0, 0.1, 0.3)),
    "Share of junctions where it evades": ("paper", "simulator.target.evade_share", (0.0, 0.3, 0.6)),
    "Side of the view (m)": ("paper", "scenario.view", (40.0, 70.0, 120.0)),
    "Airspeed (m/s)": ("paper", "limits.airspeed", (14.0, 18.0, 26.0)),
    "Samples": ("paper", "prediction.samples", (50, 200, 500)),
    "Blackout (s)": ("flight", "scenario.blackout_length", ((20.0, 20.0), (30.0, 30.0), (60.0, 60.0))),
}
"""By title: the setting, the parameter and its values."""

_PREDICTION = ("empty_looks", "silent_sensors", "occlusion", "stops", "own_speed", "habits", "open_goals", "off_road")
ABLATIONS = {
    "paper": (
        *(f"planner.{name}" for name in ("fly_straight", "count_once", "use_buildings")),
        *(f"prediction.{name}" for name in _PREDICTION),
    ),
    "flight": (
        *(f"planner.{name}" for name in ("fly_straight", "steer_look", "count_once", "use_buildings", "anticipate")),
        "prediction.empty_looks",
        "prediction.candidates",
    ),
}
"""The improvements that are switched off in turn."""
SHARES = {"table": 1.0, "ablation": 0.2, "sweeps": 0.12}
"""Of the runs asked for."""


@dataclass(frozen=True)
class Group:
    """Paired runs that are averaged together."""

    part: str
    setting: str
    method: str
    trials: tuple[Trial, ...]
    title: str = ""
    """The sweep, or the improvement that is switched off."""
    value: float = 0.0


def groups(
    parts: Sequence[str], settings: Sequence[str], methods: Sequence[str], runs: int, seed: int, map_name: str
) -> list[Group]:
    def group(part: str, setting: str, method: str, changes: Changes = (), title: str = "", value: Any = 0) -> Group:
        count = math.ceil(runs * SHARES[part])
        trials = tuple(Trial(setting, method, run, seed, map_name, changes) for run in range(count))
        return Group(part, setting, method, trials, title, value[0] if isinstance(value, tuple) else value)

    every = [group("table", setting, method) for setting in settings for method in methods]
    for setting in settings if "default" in methods else ():
        every.append(group("ablation", setting, "default"))
        every += [group("ablation", setting, "default", ((name, False),), name) for name in ABLATIONS[setting]]
    for title, (setting, name, values) in SWEEPS.items():
        for method in (method for method in SWEPT_METHODS if method in methods and setting in settings):
            usual = Trial(setting, method, 0)
            for value in values:
                changes = ((name, value),)
                varied = Trial(setting, method, 0, changes=changes)
                same = (varied.config, varied.scenario) == (usual.config, usual.scenario)
                every.append(group("sweeps", setting, method, () if same else changes, title, value))
    return [group for group in every if group.part in parts]
