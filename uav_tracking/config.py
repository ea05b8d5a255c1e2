"""All parameters together, read from the YAML that the nodes take."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from uav_tracking import parameters
from uav_tracking.autopilot.parameters import AutopilotParameters
from uav_tracking.detection.parameters import DetectorParameters
from uav_tracking.errors import UserError
from uav_tracking.files import read_bytes
from uav_tracking.geolocation.parameters import GeolocationParameters, RigParameters
from uav_tracking.parameters import Method, parameter
from uav_tracking.planning.limits import LimitsParameters
from uav_tracking.planning.parameters import PlannerParameters
from uav_tracking.prediction.parameters import PredictionParameters
from uav_tracking.recovery.parameters import RecoveryParameters
from uav_tracking.simulation.parameters import SimulatorParameters

FORMAT_VERSION = 1
LARGEST_FILE = 1 << 20
DEEPEST = 12
SECTION = "ros__parameters"
NODES = ("detector", "geolocation", "recovery", "prediction", "planner", "autopilot", "simulator", "all_in_one")
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
EVERY_NODE = ("*", "**")


@dataclass(frozen=True)
class Config:
    method: Method = parameter("default", "`paper` runs the published methods", choices=("default", "paper"))  # noqa: RUF009
    seed: int = parameter(0, "Seeds every random draw", limits=(0, 2**32 - 1))
    map: str = parameter("", "Road map file, or `town` for the built-in one")
    terrain: str = parameter("", "Terrain file: GeoTIFF, SRTM, or one prepared by `uav-tracking map`")
    mission: str = parameter("", "GeoJSON with the start region, goals, ground sensors, fence and keep-out areas")
    rig: RigParameters = field(default_factory=RigParameters)
    detector: DetectorParameters = field(default_factory=DetectorParameters)
    geolocation: GeolocationParameters = field(default_factory=GeolocationParameters)
    recovery: RecoveryParameters = field(default_factory=RecoveryParameters)
    prediction: PredictionParameters = field(default_factory=PredictionParameters)
    planner: PlannerParameters = field(default_factory=PlannerParameters)
    limits: LimitsParameters = field(default_factory=LimitsParameters)
    autopilot: AutopilotParameters = field(default_factory=AutopilotParameters)
    simulator: SimulatorParameters = field(default_factory=SimulatorParameters)


def changed(config: Config, values: Mapping[str, Any]) -> Config:
    """A copy with the values given by dotted name, all checked. ROS's own parameters are passed over."""
    ours = {name: value for name, value in values.items() if name.partition(".")[0] not in ROS_OWN}
    version = ours.pop("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise UserError(f"format_version is {version}, but this release of uav_tracking reads {FORMAT_VERSION}")
    return parameters.changed(config, ours)


def load(*paths: Path | str | None) -> Config:
    """The defaults, with what each file sets in turn. An empty path sets nothing."""
    return reduce(_with_file, filter(None, paths), Config())


def _with_file(config: Config, path: Path | str) -> Config:
    data = read_bytes(path, "parameter file", LARGEST_FILE)
    try:
        # Values stay text until their declared type is known: YAML 1.1 takes 1e-3 for text and 010 for eight.
        documents = yaml.compose_all(data, Loader=yaml.BaseLoader)
        sections = [section for root in documents for section in _sections(root)]
        if not sections:
            raise UserError(f"it has no '/**:' with '{SECTION}:' under it, so it would set nothing")
        return changed(config, _merged(sections))
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML (save it as UTF-8, indented with spaces): {error}") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def to_yaml(values: Mapping[str, Any]) -> str:
    """A parameter file that sets `values`, given by dotted name, for every node."""
    checked = {name: value for name, _, value in parameters.declarations(changed(Config(), values)) if name in values}
    lines = {name: list(value) if isinstance(value, tuple) else value for name, value in checked.items()}
    return yaml.safe_dump({"/**": {SECTION: {"format_version": FORMAT_VERSION, **lines}}}, sort_keys=False)


def _sections(root: yaml.Node, node: str = "", depth: int = 0) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name and values of each section that is meant for this package's nodes."""
    for key, value in _entries(root, depth):
        if key == SECTION:
            if node in NODES or node in EVERY_NODE:
                yield node, _values(value)
            elif _is_ours(node, value):
                raise UserError(f"there is no node {node!r}; use /** or {parameters.nearest(node, NODES)}")
        elif difflib.get_close_matches(key.lower(), [SECTION], cutoff=0.8):
            raise UserError(f"{key} must be spelt {SECTION}, with two underscores")
        else:
            yield from _sections(value, key.rstrip("/").rpartition("/")[2], depth + 1)


def _is_ours(node: str, section: yaml.Node) -> bool:
    """Other packages' nodes may share the file, but a slip in one of our names must not pass for one of them."""
    groups = {name.partition(".")[0] for name, _, _ in parameters.declarations(Config()) if "." in name}
    keys = {key.partition(".")[0] for key, _ in _entries(section, 0)}
    return bool(keys & groups or difflib.get_close_matches(node.lower(), [*NODES, "uav_tracking"], cutoff=0.8))


def _entries(mapping: yaml.Node, depth: int) -> Iterator[tuple[str, yaml.Node]]:
    line = mapping.start_mark.line + 1
    if depth > DEEPEST:
        raise UserError(f"line {line} is nested too deeply")
    if mapping.value == "":
        return
    if not isinstance(mapping, yaml.MappingNode):
        raise UserError(f"line {line} is not a 'name: value' under '/**:' and '{SECTION}:'; check the indentation")
    for key, value in mapping.value:
        yield str(key.value), value


def _values(section: yaml.Node) -> dict[str, Any]:
    values: dict[str, Any] = {}
    groups = {name.rpartition(".")[0] for name, _, _ in parameters.declarations(Config())}

    def walk(mapping: yaml.Node, prefix: str, depth: int) -> None:
        for key, node in _entries(mapping, depth):
            name = prefix + key
            if isinstance(node, yaml.MappingNode) or (name in groups and node.value == ""):
                walk(node, f"{name}.", depth + 1)
                continue
            value = [item.value for item in node.value] if isinstance(node, yaml.SequenceNode) else node.value
            if values.setdefault(name, value) != value:
                raise UserError(f"line {node.start_mark.line + 1} sets {name} again, to another value; keep one")

    walk(section, "", 0)
    return values


def _merged(sections: list[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    """One set of values for all stages. A node's own section goes before `/**`, as in ROS."""
    shared: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for node, values in sections:
        for name, value in values.items():
            if (shared if node in EVERY_NODE else own).setdefault(name, value) != value and name not in ROS_OWN:
                raise UserError(f"two sections give {name} different values; keep one, under /**")
    enforced = {name for node, values in sections if node == "autopilot" for name in values}
    for name in own.keys() - enforced:
        if name.startswith("limits."):
            raise UserError(f"{name} would not reach the autopilot node, which enforces it; move it under /**")
    return shared | own
