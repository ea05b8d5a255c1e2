"""The options that several commands take, and the parameters that they set."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uav_tracking.config import Config

OPTIONS: dict[str, dict[str, Any]] = {
    "config": {
        "action": "append",
        "default": [],
        "metavar": "FILE",
        "help": "parameters, as the nodes take them; of several files, the later wins",
    },
    "map": {"metavar": "FILE", "help": "roads: OSM, GraphML, GeoJSON, a prepared map, or `town`"},
    "terrain": {"metavar": "FILE", "help": "ground heights: GeoTIFF or SRTM"},
    "camera": {"metavar": "FILE", "help": "a camera calibration, in place of camera_info"},
    "method": {"choices": ("default", "paper"), "help": "`paper` runs the published methods"},
}
PARAMETERS = {name: name for name in ("map", "terrain", "mission", "method", "seed")} | {
    "camera": "rig.camera",
    "weights": "detector.weights",
}


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **OPTIONS[name])


def config_from(args: argparse.Namespace) -> "Config":
    """The defaults, then each `--config` file, then the options that name a parameter."""
    from uav_tracking.config import changed, load

    given = {PARAMETERS[name]: value for name, value in vars(args).items() if name in PARAMETERS and value is not None}
    return changed(load(*args.config), given)
