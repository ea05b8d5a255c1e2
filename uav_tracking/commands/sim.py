"""`uav-tracking sim`: a closed loop through the stages, with no ROS."""

import argparse
from pathlib import Path

from uav_tracking.commands.options import add_options, config_from
from uav_tracking.errors import UserError

SHORTEST, LONGEST = 5.0, 100_000.0


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the bag, the truth and the results")
    add_options(parser, "map", "terrain", "config", "method")
    add("--mission", metavar="FILE", help="GeoJSON with the start, goals, ground sensors and fence")
    add("--weights", metavar="MODEL", help="draw pictures and run the detector on them; `simulated` is built in")
    add("--seed", type=int, metavar="N", help="another route, wind, traffic and sensor errors")
    add("--duration", type=float, default=300.0, metavar="SECONDS", help="of simulated flight (default: 300)")


def run(args: argparse.Namespace) -> None:
    from uav_tracking.config import changed
    from uav_tracking.replay.simulated import fly
    from uav_tracking.replay.terminal import announce

    if not SHORTEST <= args.duration <= LONGEST:
        raise UserError(f"--duration must be from {SHORTEST:g} to {LONGEST:g} seconds")
    config = config_from(args)
    values = {"map": config.map or "town"}
    if args.weights or config.simulator.camera.output == "pictures":
        values |= {"simulator.camera.output": "pictures", "detector.weights": config.detector.weights or "simulated"}
    announce(fly(changed(config, values), args.duration, args.out), args.out)
